package widen_test

import (
	"math/rand/v2"
	"testing"

	"github.com/orientpipe/orientpipe/internal/widen"
)

func TestWidenAtEveryLengthAndOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	src := make([]byte, 1000)
	for i := range src {
		src[i] = byte(random.Uint32())
	}
	for name, c := range map[string]struct {
		widen func(dst []float32, src []byte)
		want  func(src []byte, i int) int
	}{
		"8":         {widen.Uint8, func(s []byte, i int) int { return int(s[i]) }},
		"12 signed": {widen.Integer{Bytes: 2, Bits: 12, Signed: true}.Convert, func(s []byte, i int) int { return int(s[2*i]) + 256*int(int8(s[2*i+1]<<4)>>4) }},
		"le":        {func(d []float32, s []byte) { widen.Uint16(d, s, false) }, func(s []byte, i int) int { return int(s[2*i]) + 256*int(s[2*i+1]) }},
		"be":        {func(d []float32, s []byte) { widen.Uint16(d, s, true) }, func(s []byte, i int) int { return 256*int(s[2*i]) + int(s[2*i+1]) }},
	} {
		for n := range 300 {
			offset := n % 7
			dst := make([]float32, 340)
			for i := range dst {
				dst[i] = -1
			}
			c.widen(dst[offset:offset+n], src[offset:])
			for i, got := range dst {
				want := -1
				if i >= offset && i < offset+n {
					want = c.want(src[offset:], i-offset)
				}
				if got != float32(want) {
					t.Fatalf("%s, length %d: sample %d is %v, want %d", name, n, i-offset, got, want)
				}
			}
		}
	}
}
