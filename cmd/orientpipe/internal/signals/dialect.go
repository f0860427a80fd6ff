package signals

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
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

func decodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), err
}

func splitRows(text string, delimiter rune) ([]row, error) {
	rows := make([]row, 0, strings.Count(text, "\n")+1)
	keep := func(line int, cells []string, evenIfEmpty bool) {
		for i, c := range cells {
			cells[i] = strings.TrimSpace(c)
		}
		if evenIfEmpty || slices.ContainsFunc(cells, func(c string) bool { return c != "" }) {
			rows = append(rows, row{line, cells})
		}
	}
	if delimiter == spaces {
		for i, line := range strings.Split(text, "\n") {
			keep(i+1, strings.Fields(line), false)
		}
		return rows, nil
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		// In a table of one column, a pair of quotes is a missing value, not an empty row.
		keep(line, cells, len(cells) == 1 && strings.HasSuffix(text[:reader.InputOffset()], "\n\"\"\n"))
	}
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
	rows, _ := splitRows(text, delimiter)
	var cells, numbers, split int
	for _, r := range rows {
		if len(r.cells) > 1 {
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
	return float64(numbers) / float64(max(cells, 1)), 2*split > len(rows)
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
	head, _ := io.ReadAll(io.LimitReader(f, 1<<16))
	text, _ := decodeText(head)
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
