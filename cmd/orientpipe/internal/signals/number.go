package signals

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var grouped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,.'’ \x{a0}\x{202f}]\d{3})+$`)
})

// parseNumber reads a number with the given decimal mark, '.' or ',', and perhaps grouped thousands.
func parseNumber(cell string, mark byte) (float64, bool) {
	if mark == '.' {
		if v, err := strconv.ParseFloat(cell, 64); err == nil {
			return v, true
		}
	}
	whole, fraction, marked := strings.Cut(strings.ReplaceAll(cell, "−", "-"), string(mark))
	if strings.ContainsAny(whole, ",.'’ \u00a0\u202f") {
		if !grouped().MatchString(whole) {
			return 0, false
		}
		whole = strings.Map(func(r rune) rune {
			if r == '-' || r >= '0' && r <= '9' {
				return r
			}
			return -1
		}, whole)
	}
	if marked {
		whole += "." + fraction
	}
	v, err := strconv.ParseFloat(whole, 64)
	return v, err == nil
}

// parseStamp reads an ISO 8601 date or a time of day.
func parseStamp(cell string) (time.Time, bool) {
	if len(cell) >= len("0:00:00") && strings.ContainsAny(cell[1:5], ":-") {
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04", time.DateOnly, time.TimeOnly} {
			if t, err := time.Parse(layout, cell); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

func isNumber(cell string) bool {
	_, ok := parseNumber(cell, '.')
	if !ok {
		_, ok = parseNumber(cell, ',')
	}
	return ok
}

func isValue(cell string) bool {
	if isNumber(cell) {
		return true
	}
	_, ok := parseStamp(cell)
	return ok
}

// isMissing reports whether a cell is one of the ways to say that there is no value.
func isMissing(cell string) bool {
	return slices.Contains([]string{"", "-", "na", "n/a", "#n/a", "null", "none", "#value!", "#div/0!"}, strings.ToLower(cell))
}

// findMark returns the decimal mark of a table's numbers, from a cell that can be read in one way only.
func findMark(rows iter.Seq[row], columns []int, delimiter rune) (byte, error) {
	var doubt error
	for r := range rows {
		for _, column := range columns {
			cell := r.cell(column)
			if !strings.ContainsAny(cell, ".,") {
				continue
			}
			_, point := parseNumber(cell, '.')
			_, comma := parseNumber(cell, ',')
			switch {
			case point && !comma:
				return '.', nil
			case comma && !point:
				return ',', nil
			case point && doubt == nil && strings.Contains(cell, ","):
				doubt = fmt.Errorf("line %d: the comma in %q could mark decimals or thousands: save the numbers with decimal points and no grouping", r.line, cell)
			}
		}
	}
	if doubt != nil && delimiter == ';' { // semicolons are what spreadsheets write where commas are decimal
		return ',', nil
	}
	return '.', doubt
}
