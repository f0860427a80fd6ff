package batch

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/internal/number"
)

// CSV writes a table cell by cell:
//
//	table.Text(name).Int(page).Fixed(angle, 3).End()
//
// It buffers, and keeps the first write error for Flush.
type CSV struct {
	w   *csv.Writer
	row []string
}

// NewCSV starts a table with its header row.
func NewCSV(w io.Writer, header ...string) *CSV {
	c := &CSV{w: csv.NewWriter(w)}
	c.Text(header...).End()
	return c
}

// Text adds text cells. One that a spreadsheet would take for a formula gets a leading apostrophe.
func (c *CSV) Text(cells ...string) *CSV {
	for _, s := range cells {
		if start := strings.TrimLeft(s, " \n"); start != "" && strings.IndexByte("=+-@\t\r", start[0]) >= 0 {
			s = "'" + s
		}
		c.row = append(c.row, validText(s))
	}
	return c
}

// Int adds a whole number.
func (c *CSV) Int(n int) *CSV { return c.Number(strconv.Itoa(n)) }

// Number adds a number that package number has written.
func (c *CSV) Number(cell string) *CSV {
	c.row = append(c.row, cell)
	return c
}

// Float adds x as [number.Significant] writes it.
func (c *CSV) Float(x float64, digits int) *CSV { return c.Number(number.Significant(x, digits)) }

// Fixed adds x as [number.Fixed] writes it.
func (c *CSV) Fixed(x float64, decimals int) *CSV { return c.Number(number.Fixed(x, decimals)) }

// Empty adds n empty cells.
func (c *CSV) Empty(n int) *CSV {
	for range n {
		c.row = append(c.row, "")
	}
	return c
}

// End finishes the row.
func (c *CSV) End() {
	_ = c.w.Write(c.row) // Flush reports it
	c.row = c.row[:0]
}

// Flush writes what is buffered, and returns the first error since the table was started.
func (c *CSV) Flush() error {
	c.w.Flush()
	return c.w.Error()
}
