package signals

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// row is a line of a table that is not blank. Its cells are trimmed.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// spaces is the delimiter that stands for any run of white space.
const spaces = ' '

func decodeText(r io.Reader, size int64) (string, error) {
	var text strings.Builder
	text.Grow(int(size))
	_, err := io.Copy(&text, transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), err
}

// splitRows yields the rows one at a time, since they take far more memory than their text.
func splitRows(text string, delimiter rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		keep := func(line int, cells []string, evenIfEmpty bool) bool {
			for i, c := range cells {
				cells[i] = strings.TrimSpace(c)
			}
			return !evenIfEmpty && !slices.ContainsFunc(cells, func(c string) bool { return c != "" }) || yield(row{line, cells})
		}
		if number := 0; delimiter == spaces {
			for line := range strings.Lines(text) {
				if number++; !keep(number, strings.Fields(line), false) {
					return
				}
			}
			return
		}
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
		for {
			cells, err := reader.Read()
			if err != nil { // with lazy quotes and any number of cells, that is the end
				return
			}
			line, _ := reader.FieldPos(0)
			// In a table of one column, a pair of quotes is a missing value, not an empty row.
			if !keep(line, cells, len(cells) == 1 && strings.HasSuffix(text[:reader.InputOffset()], "\n\"\"\n")) {
				return
			}
		}
	}
}

// someRows returns enough of a table to tell its layout: both ends, and a few rows between.
func someRows(all iter.Seq[row]) (some []row, count int) {
	const ends = 4096
	var last []row
	for r := range all {
		if count++; count <= ends {
			some = append(some, r)
		} else if last = append(last, r); len(last) == 2*ends {
			some, last = append(some, last[0]), slices.Delete(last, 0, ends)
		}
	}
	return append(some, last...), count
}

// excerpt returns some whole lines from near the end of a text, where there is no title.
func excerpt(text string) string {
	const lines = 60
	text = strings.TrimRight(text, "\n\t ;,")
	start := len(text)
	for count := 0; count < lines && start > 0; {
		end := start
		if start = max(0, strings.LastIndexByte(text[:start], '\n')); strings.Trim(text[start:end], "\n\t ;,") != "" {
			count++
		}
	}
	return text[start:]
}

// numericShare returns the share of the cells that are numbers or times, and whether most rows have several cells.
func numericShare(text string, delimiter rune) (share float64, splits bool) {
	var rows, cells, numbers, split int
	for r := range splitRows(text, delimiter) {
		if rows++; len(r.cells) > 1 {
			split++
		}
		for _, c := range r.cells {
			if c != "" {
				cells++
			}
			if isValue(c) {
				numbers++
			}
		}
	}
	return float64(numbers) / float64(max(cells, 1)), 2*split > rows
}

// findDelimiter never takes commas where there are tabs or semicolons, since they may then be decimal.
func findDelimiter(text string) rune {
	text = excerpt(text)
	for _, delimiter := range "\t;|" {
		if share, splits := numericShare(text, delimiter); share > 0 && (splits || strings.Count(text, "\n") == 1 && strings.ContainsRune(text, delimiter)) {
			return delimiter
		}
	}
	byComma, _ := numericShare(text, ',')
	// "1,5 2,5" has no comma that separates, and "1, 5" has no comma that does not.
	if bySpace, splits := numericShare(text, spaces); splits && bySpace > byComma && (bySpace == 1 || !strings.Contains(text, ",")) {
		return spaces
	}
	return ','
}

func looksLikeTable(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return true // so that the reason is reported
	}
	defer f.Close() //nolint:errcheck // only read
	text, _ := decodeText(io.LimitReader(f, 1<<16), 0)
	share, _ := numericShare(excerpt(text), findDelimiter(text))
	return share > 0.4 && strings.Count(text, "\n") > 8
}

var decimalComma = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−]?(\d+|\d{1,3}(\.\d{3})+)(,\d+)?([eE][-+]?\d+)?$`)
})

// commasAreDecimal tells whether rows such as "3,25", split at their commas, are one column and not two.
func commasAreDecimal(text string, rows []row) (bool, error) {
	var pairs, singles int
	var decimal, padded, severalDigits bool
	var heading, example row
	var firsts []float64
	for _, r := range rows {
		if !isValue(r.cells[0]) {
			if pairs+singles == 0 {
				heading = r
			}
			continue
		}
		if len(r.cells) > 2 || len(r.cells) == 1 && strings.ContainsAny(r.cells[0], ".,") || !decimalComma().MatchString(strings.Join(r.cells, ",")) {
			return false, nil
		}
		if len(r.cells) == 1 {
			singles++
			continue
		}
		pairs, example = pairs+1, r
		whole, fraction := r.cells[0], r.cells[1]
		decimal = decimal || whole == "-0" || len(fraction) > 1 && fraction[0] == '0' || strings.ContainsAny(fraction, "eE")
		padded = padded || len(whole) > 1 && whole[0] == '0'
		severalDigits = severalDigits || len(fraction) > 1
		first, _ := parseNumber(whole, '.')
		firsts = append(firsts, first)
	}
	switch {
	case pairs == 0 || padded || strings.Contains(excerpt(text), ", ") && !decimal || singles == 0 && runsOneWay(firsts):
		return false, nil
	case decimal:
		return true, nil
	case len(heading.cells) == 2:
		return false, nil
	case len(heading.cells) == 1 && !severalDigits:
		return true, nil
	}
	return false, fmt.Errorf("line %d: %q could be two whole numbers or one with a decimal comma: "+
		"add a heading for each of two columns, or use decimal points", example.line, strings.Join(example.cells, ","))
}
