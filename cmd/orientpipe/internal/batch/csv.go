package batch

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"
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
func (c *CSV) Int(n int) *CSV {
	c.row = append(c.row, strconv.Itoa(n))
	return c
}

// Float adds x with at most that many significant digits; -1 means as many as identify it.
// NaN and the infinities give an empty cell.
func (c *CSV) Float(x float64, digits int) *CSV { return c.number(x, 'g', digits) }

// Fixed adds x with that many decimals. NaN and the infinities give an empty cell.
func (c *CSV) Fixed(x float64, decimals int) *CSV { return c.number(x, 'f', decimals) }

func (c *CSV) number(x float64, format byte, precision int) *CSV {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return c.Empty(1)
	}
	s := strconv.FormatFloat(x, format, precision, 64)
	if s[0] == '-' && strings.Trim(s, "-0.") == "" {
		s = s[1:]
	}
	c.row = append(c.row, s)
	return c
}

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
