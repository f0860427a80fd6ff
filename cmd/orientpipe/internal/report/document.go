// Package report writes the commands' HTML reports, which work offline from the output folder.
//
// A [Document] is the layout that they all share. [Map] builds the one for `orientpipe map`,
// from the pictures that a [Preview] made while each image was being measured.
// All text is escaped, and the same data always gives the same bytes.
package report

import (
	"bufio"
	"embed"
	"html/template"
	"io"
	"net/url"
	"slices"
	"sync"
)

// Document is a report. Paths in it are relative to its folder, with forward slashes and not escaped.
type Document struct {
	Title string
	// Summary is a sentence or two under the title.
	Summary string
	// Facts are a few headline numbers.
	Facts    []Fact
	Sections []Section
	Failures []Failure
	About    About
}

// Fact is a named value.
type Fact struct{ Name, Value string }

// Failure says why an input, or a part of one, has no result.
type Failure struct{ Name, Cause string }

// Section is a titled part of a Document. Whichever of its parts are set appear in this order.
type Section struct {
	Title, Text string
	// Short, if any, stands for the title in the menu.
	Short string
	// Findings are sentences to be read first, and Passage is text to be copied.
	Findings []string
	Passage  string
	Figures  []Figure
	// Strip is a row of small pictures.
	Strip []Figure
	// Terms are explained before the table, with those of its columns that have Help.
	Terms []Fact
	Table *Table
	// Key stays beside the cards.
	Key *Figure
	// Cards are shown a pageful at a time. With a Table, they follow its order, filter and page.
	Cards []Card
	// CardsFirst puts them before the table.
	CardsFirst bool
	// Links are files to open, such as the full table.
	Links []Link
}

// Explained returns all the terms that the section explains.
func (s Section) Explained() []Fact {
	terms := slices.Clone(s.Terms)
	for i := 0; s.Table != nil && i < len(s.Table.Columns); i++ {
		if c := s.Table.Columns[i]; c.Help != "" {
			terms = append(terms, Fact{c.Name, c.Help})
		}
	}
	return terms
}

// Link is a named path.
type Link struct{ Text, Path string }

// Figure is a picture with a caption.
type Figure struct {
	Path, Caption string
	// Full, if any, is what a click opens.
	Full string
	// Links follow the caption.
	Links []Link
	// Angles, if any, is the data from a Preview that makes pointing show the angle.
	Angles string
	Scale  *ScaleBar
}

// Card shows the pictures of one input.
type Card struct {
	Title, Text string
	Figures     []Figure
	// Wide gives the card the page's whole width, and its figures their own size.
	Wide bool
	// Lead shows its first figure large.
	Lead bool
}

// Table can be sorted by any column. A long one can be filtered, and is shown a pageful at a time.
type Table struct {
	Columns []Column
	Rows    []Row
}

// DropEmpty removes the columns that have these names and nothing in them.
func (t *Table) DropEmpty(names ...string) {
	for column, c := range slices.Backward(t.Columns) {
		if slices.Contains(names, c.Name) && !slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cells[column] != "" }) {
			t.dropColumn(column)
		}
	}
}

func (t *Table) dropColumn(column int) {
	t.Columns = slices.Delete(t.Columns, column, column+1)
	for i, row := range t.Rows {
		t.Rows[i].Cells = slices.Delete(row.Cells, column, column+1)
	}
}

// Column heads a column. Name includes the unit, and Help is shown above the table.
type Column struct {
	Name, Help string
	Numeric    bool
}

// Row holds a cell for each column.
type Row struct {
	Cells []string
	// Card is the row's number in the section's Cards, counted from 1, or 0 for none.
	Card int
	// Note stands under the first cell, and Path, if any, is what that opens. Marked rows stand out.
	Note, Path string
	Marked     bool
}

// pageSize is how many rows or cards show at once. The browser lays out and loads no others.
const pageSize = 40

//go:embed assets
var assets embed.FS

var layout = sync.OnceValue(func() *template.Template {
	asset := func(name string) (string, error) {
		text, err := assets.ReadFile("assets/" + name)
		return string(text), err
	}
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"url":      relativeURL,
		"pageSize": func() int { return pageSize },
		"number":   func(index int) int { return index + 1 },
		"style":    func(name string) (template.CSS, error) { text, err := asset(name); return template.CSS(text), err },
		"script":   func(name string) (template.JS, error) { text, err := asset(name); return template.JS(text), err },
	}).ParseFS(assets, "assets/page.html"))
})

// relativeURL escapes a path so that nothing in it is taken for a scheme, a query or a fragment.
func relativeURL(path string) string { return "./" + (&url.URL{Path: path}).EscapedPath() }

// Write writes the page as one HTML file, with its style and script inside.
func (d *Document) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<16)
	if err := layout().Execute(out, d); err != nil {
		return err
	}
	return out.Flush()
}
