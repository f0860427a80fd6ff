package report

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/visualize"
)

const (
	mapFile          = "report.html"
	contactSheetFile = "contact-sheet.png"
)

// MapFiles lists the files that Map.Write may create.
func MapFiles() []string {
	files := []string{mapFile, contactSheetFile}
	for _, plot := range []string{rosesPlot, histogramPlot, orderPlot} {
		files = append(files, plot+".png", plot+".svg")
	}
	return files
}

// These bound the page, and the memory that it takes to build. summary.csv has everything.
const (
	maxRows        = 10_000
	maxRowsPerPage = 200
)

// MapPage is the result for one page of an input.
type MapPage struct {
	// Number counts from 1.
	Number int
	// Error, if not empty, says why the page has no result.
	Error         string
	Width, Height int
	// PixelSize is a pixel's width in micrometres, or 0.
	PixelSize float64
	Regions   []measure.Summary
	// LeftOut says what was found not to be the sample.
	LeftOut  string
	Pictures Pictures
	// Outputs are the suffixes of the page's full-size pictures, such as ".hue.png".
	// The map's thumbnail opens the first.
	Outputs []string
}

// Map builds the report of `orientpipe map`. Give it the inputs in order, then call Write.
// It links to summary.csv, histogram.csv and legend.png, which the caller writes.
type Map struct {
	// Colormap is the one that the maps were painted with.
	Colormap visualize.Colormap

	rows     []Row
	cards    []Card
	failures []Failure
	groups   groups
	sheet    contactSheet

	pages, regions, directional int
	stacks, labelled            bool
}

// Fail adds an input that has no result.
func (m *Map) Fail(name, cause string) { m.failures = append(m.failures, Failure{name, cause}) }

// Add adds an input. It keeps little of it.
func (m *Map) Add(name string, pages []MapPage) {
	var file measure.Mixture
	for _, page := range pages {
		title := name
		if len(pages) > 1 || page.Number > 1 {
			title, m.stacks = fmt.Sprintf("%s, page %d", name, page.Number), true
		}
		if page.Error != "" {
			m.Fail(title, page.Error)
			continue
		}
		file.AddRegions(page.Regions)
		m.pages++
		m.regions += len(page.Regions)
		m.labelled = m.labelled || len(page.Regions) > 1
		for _, r := range page.Regions {
			if r.Directional {
				m.directional++
			}
		}
		result := describe(page.Regions)
		if page.Pictures.Map != "" {
			m.sheet.offer(name+page.Pictures.Map, title, result)
		}
		if len(m.rows) < maxRows {
			if page.LeftOut != "" {
				result += "; " + page.LeftOut
			}
			m.cards = append(m.cards, Card{
				Title: title, Text: fmt.Sprintf("%d × %d pixels: %s", page.Width, page.Height, result), Figures: page.figures(name),
			})
			for _, r := range page.Regions[:min(len(page.Regions), maxRowsPerPage)] {
				m.rows = append(m.rows, Row{Cells: mapCells(name, page.Number, r), Card: len(m.cards)})
			}
		}
	}
	m.groups.add(name, &file)
}

// describe sums up a page in a few words.
func describe(regions []measure.Summary) string {
	if len(regions) != 1 {
		return count(len(regions), "region")
	}
	r := regions[0]
	switch {
	case r.Histogram == nil:
		return "no orientation"
	case r.Remark != "":
		return r.Remark
	case r.Peaks[1].Share > r.Peaks[0].Share/3:
		return fmt.Sprintf("peaks at %s° and %s°", number.Fixed(r.Peaks[0].Angle, 1), number.Fixed(r.Peaks[1].Angle, 1))
	case math.IsNaN(r.Mean):
		return "order 0"
	}
	return fmt.Sprintf("mean %s°, order %.2f", number.Fixed(r.Mean, 1), r.Order)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func (p MapPage) figures(name string) []Figure {
	pictures := p.Pictures
	if pictures.Map == "" {
		return nil
	}
	input := Figure{
		Path: name + pictures.Input, Caption: "input", Scale: newScaleBar(p.PixelSize * float64(max(p.Width, p.Height))),
		Full: name + cmp.Or(pictures.InputCopy, pictures.Input),
	}
	colours := Figure{Path: name + pictures.Map, Full: name + pictures.Map, Angles: name + pictures.Angles, Caption: "map"}
	for _, suffix := range p.Outputs {
		parts := strings.Split(suffix, ".")
		colours.Links = append(colours.Links, Link{parts[max(0, len(parts)-2)], name + suffix})
	}
	if len(colours.Links) > 0 {
		colours.Full = colours.Links[0].Path
	}
	figures := []Figure{input, colours, {Path: name + pictures.Rose, Full: name + pictures.Rose, Caption: "orientations"}}
	if pictures.LeftOut != "" {
		figures = append(figures, Figure{Path: name + pictures.LeftOut, Full: name + pictures.LeftOut, Caption: "as it came; pink is left out"})
	}
	return figures
}

// The places of the columns that are left out when all their cells would be the same.
const pageColumn, regionColumn = 1, 2

func mapColumns() []Column {
	return []Column{
		{Name: "File"},
		{Name: "Page", Numeric: true},
		{Name: "Region", Numeric: true, Help: "Its value in the label image"},
		{Name: "Directional", Help: "Whether a test rejects isotropy at the 1% level"},
		{Name: "Mean (°)", Numeric: true, Help: "The axial mean: 0 is horizontal, and counter-clockwise is positive"},
		{Name: "Order", Numeric: true, Help: "1 if all run the same way; 0 for no preference, or equal families at right angles"},
		{Name: "95% interval", Help: "For the order of the sample that this picture is a view of"},
		{Name: "Anisotropy", Numeric: true, Help: "Like the order, but not moved by density, and lowered by texture that is not fibre"},
		{Name: "Peak 1 (°)", Numeric: true, Help: "The centre of the peak with most votes"},
		{Name: "Share", Numeric: true, Help: "The first peak's part of the votes"},
		{Name: "Spread (°)", Numeric: true, Help: "The first peak's circular standard deviation"},
		{Name: "Peak 2 (°)", Numeric: true, Help: "The centre of the next peak"},
		{Name: "Share", Numeric: true, Help: "The second peak's part of the votes"},
		{Name: "Coherence", Numeric: true, Help: "How clearly oriented the neighbourhoods are, on average, from 0 to 1"},
		{Name: "Note", Help: "How to read the numbers, why some are missing, and what was left out"},
	}
}

func mapCells(name string, page int, r measure.Summary) []string {
	interval := ""
	if r.OrderHigh >= r.OrderLow {
		interval = number.Fixed(r.OrderLow, 2) + "–" + number.Fixed(r.OrderHigh, 2)
	}
	return []string{
		name, strconv.Itoa(page), strconv.FormatFloat(float64(r.Label), 'f', -1, 32), number.YesNo(r.Directional),
		number.Fixed(r.Mean, 1), number.Fixed(r.Order, 3), interval, number.Fixed(r.Anisotropy, 3),
		number.Fixed(r.Peaks[0].Angle, 1), number.Fixed(r.Peaks[0].Share, 2), number.Fixed(r.Peaks[0].Spread, 1),
		number.Fixed(r.Peaks[1].Angle, 1), number.Fixed(r.Peaks[1].Share, 2),
		number.Fixed(r.MeanCoherence, 2), r.Message,
	}
}

// Write writes the page, the plots and the contact sheet, from several goroutines. Call it once.
func (m *Map) Write(folder Folder, about About) error {
	var files errgroup.Group
	page := Document{Title: "Orientation report", Facts: m.facts(), Failures: m.failures, About: about}
	page.Summary = "Angles run along the structure, counter-clockwise from horizontal: “/” is +45°."
	if len(m.groups.list) > 0 {
		page.Sections = append(page.Sections, m.groups.section(m.Colormap, func(name string, plot diagram.Figure, caption string) Figure {
			files.Go(func() error {
				_, err := SaveFigure(folder, name, plot, caption)
				return err
			})
			return PlotFigure(name, caption)
		}))
	}
	if len(m.rows) > 0 {
		page.Sections = append(page.Sections, m.images())
	}
	if len(m.sheet.entries) > 0 {
		files.Go(func() error { return m.sheet.write(folder) })
	}
	files.Go(func() error { return folder.WriteFile(mapFile, page.Write) })
	return files.Wait()
}

func (m *Map) facts() []Fact {
	amount, noun, _ := strings.Cut(count(m.pages, "image"), " ")
	facts := []Fact{{noun + " measured", amount}}
	if m.labelled {
		facts = append(facts, Fact{"regions", humanize.Comma(int64(m.regions))})
	}
	facts = append(facts, Fact{"directional", humanize.Comma(int64(m.directional))})
	if len(m.groups.list) > 1 {
		facts = append(facts, Fact{"folders", humanize.Comma(int64(len(m.groups.list)))})
	}
	return facts
}

func (m *Map) images() Section {
	table := &Table{Columns: mapColumns(), Rows: m.rows}
	if !m.labelled {
		table.dropColumn(regionColumn)
	}
	if !m.stacks {
		table.dropColumn(pageColumn)
	}
	s := Section{
		Title: "Images", Table: table, Cards: m.cards,
		Text:  "Click a heading to sort, and the pictures follow. Point at a map to read the angle there, and click a picture to open it.",
		Links: []Link{{"summary.csv", "summary.csv"}, {"histogram.csv", "histogram.csv"}, {"legend.png", "legend.png"}},
	}
	if len(m.sheet.entries) > 0 {
		s.Links = append(s.Links, Link{contactSheetFile, contactSheetFile})
	}
	if len(m.rows) < m.regions {
		s.Text += fmt.Sprintf(" This page lists %s of the %s in summary.csv.", humanize.Comma(int64(len(m.rows))), count(m.regions, "row"))
	}
	return s
}
