package signals

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// layout is where a table keeps its values.
type layout struct {
	heading row
	// body holds some of the rows of values, with the first and the last, and all yields every one.
	body []row
	all  iter.Seq[row]
	// columns are those that hold numbers or times.
	columns []int
	mark    byte
}

// parseTable reads delimited text in which each column is a signal, a time axis, or text to pass over.
func parseTable(r *io.SectionReader) (*Set, error) {
	text, err := decodeText(r, r.Size())
	if err != nil {
		return nil, err
	}
	delimiter := findDelimiter(text)
	rows, count := someRows(splitRows(text, delimiter))
	if delimiter == ',' {
		if decimal, err := commasAreDecimal(text, rows); err != nil {
			return nil, err
		} else if decimal {
			delimiter = ';' // the same convention, and one cell a row
			text = strings.ReplaceAll(text, ", ", ",")
			rows, count = someRows(splitRows(text, delimiter))
		}
	}
	set := &Set{}
	l, err := findLayout(rows, set)
	if err != nil {
		return nil, err
	}
	l.all = func(yield func(row) bool) {
		for r := range splitRows(text, delimiter) {
			if r.line >= l.body[0].line && (r.line > l.body[len(l.body)-1].line || !yield(r)) {
				return
			}
		}
	}
	if l.mark, err = findMark(l.all, l.columns, delimiter); err != nil {
		return nil, err
	}
	if set.columns, err = l.read(count); err != nil {
		return nil, err
	}
	if len(l.body) == 1 { // one signal, written across
		var samples []float64
		for _, c := range set.columns {
			samples = append(samples, c.samples...)
		}
		return &Set{Count: 1, columns: []column{{samples: samples}}}, nil
	}
	return set, l.takeAxes(set)
}

// findLayout tells the values from the titles above them and the remarks below.
func findLayout(rows []row, set *Set) (layout, error) {
	var l layout
	l.columns = valueColumns(rows)
	isText := func(r row) bool {
		return slices.ContainsFunc(l.columns, func(c int) bool { return !isValue(r.cell(c)) && !isMissing(r.cell(c)) })
	}
	isComplete := func(r row) bool {
		return !slices.ContainsFunc(l.columns, func(c int) bool { return !isValue(r.cell(c)) })
	}
	first := slices.IndexFunc(rows, isComplete)
	if len(l.columns) == 0 || first < 0 {
		return l, errors.New("the table has no column of numbers")
	}
	for first > 0 && l.isDamaged(rows[:first]) {
		first--
	}
	if first == 0 && l.isNumbered(rows) {
		first = 1
		set.Notes = append(set.Notes, fmt.Sprintf("line %d was taken as headings, since it counts the columns from 0 as pandas does", rows[0].line))
	}
	if first == 0 && len(rows) > 2 && slices.Equal(rows[0].cells, []string{"0"}) {
		set.Notes = append(set.Notes, fmt.Sprintf("the 0 on line %d was taken as a sample: if it is pandas' heading, delete it", rows[0].line))
	}
	for i := first - 1; i >= 0 && len(rows[i].cells) > l.columns[len(l.columns)-1]; i-- {
		// Of names above units, the names are wanted. A title padded with empty cells has too few.
		if l.heading.cells == nil || i == first-2 && len(l.columns) > 1 && !slices.ContainsFunc(l.columns, func(c int) bool { return rows[i].cell(c) == "" || isValue(rows[i].cell(c)) }) {
			l.heading = rows[i]
		}
	}
	end := len(rows)
	for isText(rows[end-1]) {
		end--
	}
	if end < len(rows) {
		set.Notes = append(set.Notes, fmt.Sprintf("the text from line %d on was passed over", rows[end].line))
	}
	l.body = rows[first:end]
	for column, cell := range l.body[0].cells {
		if cell != "" && !slices.Contains(l.columns, column) {
			set.Notes = append(set.Notes, fmt.Sprintf("column %d was passed over, since it holds text such as %.40q", column+1, cell))
		}
	}
	for column, name := range l.heading.cells {
		if name != "" && l.body[0].cell(column) == "" && !slices.Contains(l.columns, column) {
			set.Notes = append(set.Notes, fmt.Sprintf("column %d, %.40q, was passed over, since it has a heading but no values", column+1, name))
		}
	}
	return l, nil
}

// isNumbered reports whether the first row is 0, 1, 2 and so on, above values that are written in another way.
// Those are pandas' headings for columns that have no names.
func (l *layout) isNumbered(rows []row) bool {
	for column, cell := range rows[0].cells {
		if cell != strconv.Itoa(column) {
			return false
		}
	}
	whole := func(r row) bool {
		return slices.ContainsFunc(l.columns, func(c int) bool { _, err := strconv.Atoi(r.cell(c)); return err == nil })
	}
	// pandas writes every float with a point, zero too. Three whole numbers in order are no accident either.
	return len(rows) > 2 && (len(rows[0].cells) >= 3 || !slices.ContainsFunc(rows[1:], whole))
}

// isDamaged reports whether the last of the rows above the values is meant as one of them. Taking it
// for a heading would shift every position, so it joins the values, and its fault is reported.
func (l *layout) isDamaged(above []row) bool {
	r := above[len(above)-1]
	if r.cell(0) == "" && (r.cell(1) == "0" || len(r.cells) == 1 && len(above) == 1) { // as pandas heads unnamed columns
		return false
	}
	hasValue := slices.ContainsFunc(l.columns, func(c int) bool { return isValue(r.cell(c)) })
	for _, column := range l.columns {
		cell := r.cell(column)
		words := strings.Fields(cell)
		switch {
		case column >= len(r.cells):
			return false
		case isValue(cell) || isMissing(cell) && (hasValue || len(l.columns) == 1 && cell != "-"): // a dash also stands for no unit
		case !strings.ContainsFunc(cell, unicode.IsDigit):
			return false
		case hasValue || !strings.ContainsFunc(cell, unicode.IsLetter):
		case len(above) == 1 || !strings.ContainsAny(cell, ".,") || !slices.ContainsFunc(words, isNumber) || len(words) > 2:
			return false
		}
	}
	return true
}

// valueColumns returns the columns in which, below the first value, a good part of the cells are values.
func valueColumns(rows []row) (columns []int) {
	var values, texts []int
	for i := 0; i < len(rows); i += 1 + i/200 {
		for column, cell := range rows[i].cells {
			if column == len(values) {
				values, texts = append(values, 0), append(texts, 0)
			}
			if isValue(cell) {
				values[column]++
			} else if values[column] > 0 && !isMissing(cell) {
				texts[column]++
			}
		}
	}
	for column, count := range values {
		// A few values at the top alone are settings in the title.
		if 4*count > texts[column] && 10*count >= min(slices.Max(values), 100) {
			columns = append(columns, column)
		}
	}
	return columns
}

// read returns the values of the columns, which have at most so many. One may end before the others.
// Dates and times of day become seconds since the first.
func (l *layout) read(most int) ([]column, error) {
	columns := make([]column, len(l.columns))
	starts, stamped, gaps := make([]time.Time, len(columns)), make([]bool, len(columns)), make([]int, len(columns))
	for k, c := range l.columns {
		columns[k] = column{strings.TrimLeft(l.heading.cell(c), "# "), make([]float64, 0, most)}
		starts[k], stamped[k] = parseStamp(l.body[0].cell(c))
	}
	for r := range l.all {
		for k, c := range l.columns {
			cell := r.cell(c)
			v, ok := 0.0, false
			if stamped[k] {
				stamp, valid := parseStamp(cell)
				v, ok = stamp.Sub(starts[k]).Seconds(), valid
			} else {
				v, ok = parseNumber(cell, l.mark)
			}
			switch {
			case cell == "":
				gaps[k] = cmp.Or(gaps[k], r.line)
				continue
			case gaps[k] > 0:
				return nil, fmt.Errorf("line %d, column %d is empty, and a signal can have no gaps", gaps[k], c+1)
			case !ok && isNumber(cell):
				return nil, fmt.Errorf("line %d, column %d: %.40q does not use %q for decimals, as other cells do", r.line, c+1, cell, l.mark)
			case !ok || !finite(v):
				return nil, fmt.Errorf("line %d, column %d: %.40q is not a finite number", r.line, c+1, cell)
			}
			columns[k].samples = append(columns[k].samples, v)
		}
	}
	return columns, nil
}

// lineOf returns the line that holds the values of an index.
func (l *layout) lineOf(index int) int {
	for r := range l.all {
		if index--; index < 0 {
			return r.line
		}
	}
	return 0
}

// takeAxes removes the columns that count time or rows from the signals, and makes a clock of the best one.
func (l *layout) takeAxes(set *Set) error {
	var signals []column
	rank := 0
	for i, s := range set.columns {
		_, stamped := parseStamp(l.body[0].cell(l.columns[i]))
		named := stamped || namesTime(s.name)
		last := i == len(set.columns)-1 && len(signals) == 0
		if last && named && runsOneWay(s.samples) {
			return fmt.Errorf("the table has times in column %d, but no column of numbers beside them", l.columns[i]+1)
		}
		// Events come and go, so a column that runs one way throughout is no signal.
		if last || len(s.samples) < 2 || !runsOneWay(s.samples) && (!named || !mostlyRises(s.samples)) {
			signals = append(signals, s)
			continue
		}
		clock, err := l.newClock(s)
		if err != nil {
			return fmt.Errorf("column %d counts time, but %w", l.columns[i]+1, err)
		}
		merit := 1
		if named {
			merit = 3
		} else if clock.Step != 1 {
			merit = 2
		}
		if merit > rank {
			set.Clock, rank = clock, merit
		}
	}
	set.columns, set.Count = signals, len(signals)
	return nil
}

func namesTime(heading string) bool {
	heading = strings.ToLower(heading)
	words := strings.FieldsFunc(heading, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Contains(heading, "time") || len(words) > 0 && slices.Contains([]string{"t", "s", "sec", "seconds", "ms", "zeit", "temps"}, words[0])
}

// runsOneWay reports whether values only rise or only fall, and seldom stand still.
func runsOneWay(values []float64) bool {
	rises, falls := directions(values)
	return len(values) > 2 && min(rises, falls) == 0 && 4*(rises+falls) > 3*(len(values)-1)
}

// mostlyRises allows for a clock that is reset, or written with too few digits.
func mostlyRises(values []float64) bool {
	rises, falls := directions(values)
	return rises > 20*falls
}

func directions(values []float64) (rises, falls int) {
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			rises++
		} else if values[i] < values[i-1] {
			falls++
		}
	}
	return rises, falls
}

func (l *layout) newClock(s column) (*Clock, error) {
	times := s.samples
	c := &Clock{Label: s.name, start: times[0], Step: (times[len(times)-1] - times[0]) / float64(len(times)-1)}
	if _, stamped := parseStamp(l.body[0].cell(l.columns[0])); stamped || c.Label == "" {
		c.Label = "time"
	}
	worst, worstError := 0, 0.0
	for i := 1; i < len(times); i++ {
		if off := math.Abs(times[i] - times[i-1] - c.Step); off > worstError {
			worst, worstError = i, off
		}
		if math.Abs(times[i]-c.start-float64(i)*c.Step) > math.Abs(c.Step)/2 {
			c.stamps = times
		}
	}
	if worstError > 0.6*math.Abs(c.Step) {
		return nil, fmt.Errorf("line %d moves it by %.4g where the mean step is %.4g: the samples must be evenly spaced (remove the column if they are)",
			l.lineOf(worst), times[worst]-times[worst-1], c.Step)
	}
	return c, nil
}
