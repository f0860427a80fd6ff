package batch

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
)

func TestCSV(t *testing.T) {
	var got strings.Builder
	c := NewCSV(&got, "a", "b")
	c.Text("=SUM(A1)", "+1", "-x", "@y", "\t=1", " =1", "a=b", "", "x,\"y\"", "é\xff").End()
	c.Int(-3).Fixed(-12.3456, 2).Fixed(-0.001, 2).Float(-1.23456789e-9, 3).Float(0.1, -1).End()
	c.Fixed(math.NaN(), 2).Float(math.Inf(-1), 3).Empty(1).Int(0).End()
	const want = "a,b\n'=SUM(A1),'+1,'-x,'@y,'\t=1,' =1,a=b,,\"x,\"\"y\"\"\",é\\xff\n-3,-12.35,0.00,-1.23e-09,0.1\n,,,0\n"
	if err := c.Flush(); err != nil || got.String() != want {
		t.Errorf("got %q, %v\nwant %q", &got, err, want)
	}
}

func TestCSVKeepsTheOrderOfManyItems(t *testing.T) {
	var got, want strings.Builder
	items := make([]int, 1000)
	want.WriteString("n\n")
	for i := range items {
		items[i] = i
		fmt.Fprintf(&want, "%d,'=x\n", i)
	}
	c := NewCSV(&got, "n")
	c.AddEach(items, func(c *CSV, i int) { c.Int(i).Text("=x").End() })
	if err := c.Flush(); err != nil || got.String() != want.String() {
		t.Errorf("got %q, %v", &got, err)
	}
}

func TestCSVKeepsWriteErrors(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	c := NewCSV(w, strings.Repeat("x", 10000))
	if err := c.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}
