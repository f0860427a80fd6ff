package batch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// CSV writes a table cell by cell:
//
//	table.Text(name).Int(page).Fixed(angle, 3).End()
//
// It buffers, and keeps the first write error for Flush.
type CSV struct {
	w *bufio.Writer
	// row has a comma after each cell. Numbers go straight into it, since a table can have millions.
	row []byte
	// quoter writes one cell into quoted.
	quoter *csv.Writer
	quoted bytes.Buffer
}

// NewCSV starts a table with its header row.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := continueCSV(bufio.NewWriterSize(w, 1<<16))
	c.Text(header...).End()
	return c
}

func continueCSV(w io.Writer) *CSV {
	c := &CSV{w: bufio.NewWriter(w)}
	c.quoter = csv.NewWriter(&c.quoted)
	return c
}

var spareText = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// AddEach adds the rows of each item in order. Those of many items are written on all cores.
func (c *CSV) AddEach[T any](items []T, add func(*CSV, T)) {
	const perPart = 64
	if len(items) <= perPart {
		for _, item := range items {
			add(c, item)
		}
		return
	}
	parts := slices.Collect(slices.Chunk(items, perPart))
	err := schedule.Ordered(context.Background(), new(schedule.Pool), schedule.Parts{Count: len(parts)}, func(_ context.Context, i int) (*bytes.Buffer, error) {
		text := spareText.Get().(*bytes.Buffer)
		part := continueCSV(text)
		part.AddEach(parts[i], add)
		return text, part.Flush()
	}, func(_ int, text *bytes.Buffer) error {
		_, _ = text.WriteTo(c.w) // Flush reports it
		text.Reset()
		spareText.Put(text)
		return nil
	})
	if err != nil { // only a panic on another goroutine can cause it
		panic(err)
	}
}

// Text adds text cells. One that a spreadsheet would take for a formula gets a leading apostrophe.
func (c *CSV) Text(cells ...string) *CSV {
	for _, s := range cells {
		if start := strings.TrimLeft(s, " \n"); start != "" && strings.IndexByte("=+-@\t\r", start[0]) >= 0 {
			s = "'" + s
		}
		if !strings.ContainsFunc(s, func(r rune) bool { return r < 'a' || r > 'z' }) { // such as a kind of event, in every row
			c.Number(s)
			continue
		}
		c.quoted.Reset()
		_ = c.quoter.Write([]string{validText(s)}) // into memory
		c.quoter.Flush()
		c.end(append(c.row, c.quoted.Bytes()[:c.quoted.Len()-1]...))
	}
	return c
}

// end takes the row with one more cell.
func (c *CSV) end(row []byte) *CSV {
	row = append(row, ',')
	c.row = row
	return c
}

// Int adds a whole number.
func (c *CSV) Int(n int) *CSV { return c.end(strconv.AppendInt(c.row, int64(n), 10)) }

// Number adds a number that package number has written.
func (c *CSV) Number(cell string) *CSV { return c.end(append(c.row, cell...)) }

// Float adds x as [number.Significant] writes it.
func (c *CSV) Float(x float64, digits int) *CSV {
	return c.end(number.AppendSignificant(c.row, x, digits))
}

// Fixed adds x as [number.Fixed] writes it.
func (c *CSV) Fixed(x float64, decimals int) *CSV {
	return c.end(number.AppendFixed(c.row, x, decimals))
}

// Empty adds n empty cells.
func (c *CSV) Empty(n int) *CSV {
	for range n {
		c.end(c.row)
	}
	return c
}

// End finishes the row.
func (c *CSV) End() {
	c.row = append(c.row[:max(0, len(c.row)-1)], '\n')
	_, _ = c.w.Write(c.row) // Flush reports it
	c.row = c.row[:0]
}

// Flush writes what is buffered, and returns the first error since the table was started.
func (c *CSV) Flush() error { return c.w.Flush() }

// Take removes the cells of the row so far, and returns them for Number, to start many rows with.
func (c *CSV) Take() string {
	cells := string(c.row[:max(0, len(c.row)-1)])
	c.row = c.row[:0]
	return cells
}
