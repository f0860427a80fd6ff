// Package sheet reads a small table with headings, as a spreadsheet saves it.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// MaxBytes is the largest table that is read.
const MaxBytes = 64 << 20

// Row has a line's cells, trimmed, in the order of the columns that were asked for.
type Row struct {
	Line  int
	Cells []string
}

// Column is the headings that a column may have, the usual one first.
type Column []string

// Read returns the rows below the line that has the needed columns' headings. An optional column that is absent has empty cells.
func Read(path string, needed []Column, optional ...Column) ([]Row, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	for _, delimiter := range ",;\t" {
		if rows, found, err := parse(text, delimiter, slices.Concat(needed, optional), len(needed)); found {
			return rows, err
		}
	}
	var headings []string
	for _, column := range needed {
		headings = append(headings, column[0])
	}
	return nil, fmt.Errorf("it needs a line of headings with %s, set apart by commas, semicolons or tabs", strings.Join(headings, " and "))
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fault.WithoutPath(err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxBytes+1))
	switch text := string(data); {
	case err != nil:
		return "", fault.WithoutPath(err)
	case len(text) > MaxBytes:
		return "", fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	case strings.ContainsAny(text, "\x00\ufffd"):
		return "", errors.New("it is not text in UTF-8: save it as CSV UTF-8")
	default:
		return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
	}
}

func parse(text string, delimiter rune, columns []Column, needed int) (rows []Row, found bool, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	var places []int
	var width int
	// With lazy quotes and any number of cells, the only error is the end.
	for cells, err := reader.Read(); err == nil; cells, err = reader.Read() {
		line, _ := reader.FieldPos(0)
		if !found {
			places, width = locate(cells, columns), len(cells)
			found = !slices.Contains(places[:needed], -1)
			continue
		}
		if strings.TrimSpace(strings.Join(cells[min(width, len(cells)):], "")) != "" {
			return nil, true, fmt.Errorf("line %d has more cells than there are headings: put a cell that holds %q in quotes", line, delimiter)
		}
		row := Row{line, make([]string, len(places))}
		for i, place := range places {
			if place >= 0 && place < len(cells) {
				row.Cells[i] = unguarded(strings.TrimSpace(cells[place]))
			}
		}
		if strings.Join(row.Cells, "") != "" {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		err = errors.New("it has no rows below its headings")
	}
	return rows, found, err
}

func locate(headings []string, columns []Column) (places []int) {
	for _, column := range columns {
		place := -1
		for _, name := range slices.Backward(column) {
			if i := slices.IndexFunc(headings, func(h string) bool { return strings.EqualFold(strings.TrimSpace(h), name) }); i >= 0 {
				place = i
			}
		}
		places = append(places, place)
	}
	return places
}

// unguarded drops the apostrophe with which our own tables keep a name from being run as a formula.
func unguarded(cell string) string {
	if len(cell) > 1 && cell[0] == '\'' && strings.ContainsAny(cell[1:2], "=+-@") {
		return cell[1:]
	}
	return cell
}
