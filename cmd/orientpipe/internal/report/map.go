package report

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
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
	for _, plot := range []string{orderPlot, rosesPlot, alignedRosesPlot, histogramPlot, depthPlot, timePlot, relativePlot, correlationPlot} {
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
	PixelSize, PixelAspect float64
	// Place says where the page lies in its file, such as "actin, slice 2".
	Place   string
	Regions []measure.Summary
	// Whole has the page's own numbers, by their columns in summary.csv.
	Whole map[string]float64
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
	// Methods is a paragraph that says how the results were made.
	Methods string

	rows     []Row
	cards    []Card
	failures []Failure
	sheet    contactSheet

	pages, regions, directional int
	labelled                    bool
}

// Fail adds an input that has no result.
func (m *Map) Fail(name, cause string) { m.failures = append(m.failures, Failure{name, cause}) }

// Add adds an input of a group. It keeps little of it.
func (m *Map) Add(name, group string, pages []MapPage) {
	for _, page := range pages {
		title, pageNumber := name, ""
		if len(pages) > 1 || page.Number > 1 {
			title, pageNumber = fmt.Sprintf("%s, page %d", name, page.Number), strconv.Itoa(page.Number)
		}
		if page.Error != "" {
			m.Fail(title, page.Error)
			continue
		}
		m.pages++
		m.regions += len(page.Regions)
		m.labelled = m.labelled || len(page.Regions) > 1
		for _, r := range page.Regions {
			if r.Directional {
				m.directional++
			}
		}
		row, room := Row{Cells: []string{name, group, pageNumber, page.Place}}, min(maxRows-len(m.rows), maxRowsPerPage)
		if strings.HasPrefix(name, group+"/") {
			row.Cells[1] = ""
		}
		if page.Pictures.Map != "" {
			m.addCard(name, title, page)
			row.Card, room = len(m.cards), max(1, room)
		} else if page.Outputs != nil {
			row.Path = name + page.Outputs[0]
		}
		for _, r := range page.Regions[:max(0, min(len(page.Regions), room))] {
			m.rows = append(m.rows, page.regionRow(row, r))
		}
	}
}

func (m *Map) addCard(name, title string, page MapPage) {
	result := describe(page.Regions)
	m.sheet.offer(batch.OutputName(name, page.Pictures.Map), title, result)
	if page.LeftOut != "" {
		result += "; " + page.LeftOut
	}
	if page.Place != "" {
		title += " (" + page.Place + ")"
	}
	m.cards = append(m.cards, Card{Title: title, Text: fmt.Sprintf("%d × %d pixels: %s", page.Width, page.Height, result), Figures: page.figures(name), Lead: true})
}

// describe sums up a page in a few words.
func describe(regions []measure.Summary) string {
	if len(regions) != 1 {
		return number.Count(len(regions), "region")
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

// figures leads with the overlay. A map opens its full-size picture, if that was saved.
func (p MapPage) figures(name string) (figures []Figure) {
	add := func(caption, suffix, full string) *Figure {
		figures = append(figures, Figure{Path: batch.OutputName(name, suffix), Full: batch.OutputName(name, cmp.Or(full, suffix)), Caption: caption})
		return &figures[len(figures)-1]
	}
	saved := map[string]string{}
	var links []Link
	for _, suffix := range p.Outputs {
		parts := strings.Split(suffix, ".")
		output := parts[max(0, len(parts)-2)]
		links, saved[output] = append(links, Link{output, name + suffix}), suffix
	}
	pictures := p.Pictures
	for _, shown := range []struct{ caption, suffix, output string }{{"overlay", pictures.Overlay, "overlay"}, {"map", pictures.Map, "hue"}} {
		if shown.suffix != "" {
			add(shown.caption, shown.suffix, saved[shown.output]).Angles = batch.OutputName(name, pictures.Angles)
		}
	}
	if lead := &figures[0]; links != nil {
		lead.Caption, lead.Links = lead.Caption+"; in full:", links
	}
	figures[0].Scale = NewScaleBar(p.PixelSize * max(float64(p.Width), float64(p.Height)*cmp.Or(p.PixelAspect, 1)))
	add("input", pictures.Input, pictures.InputCopy)
	add("orientations", pictures.Rose, "")
	for _, output := range pictures.Others {
		add(otherCaptions[output.Name], output.Suffix, saved[output.Name])
	}
	if pictures.LeftOut != "" {
		add("pink is left out", pictures.LeftOut, "")
	}
	return figures
}

var otherCaptions = map[string]string{"regions": "a line for each region", "relative": "relative angle", "defects": "defects: orange +1/2, blue −1/2"}

var mapTerms = []Fact{
	{"Order", "How aligned a whole picture is: 1 if everything runs one way, and 0 for no preference or for equal families at right angles."},
	{"Anisotropy", "A second measure of alignment, from 0 to 1. Density does not move it, but texture that is not fibre lowers it."},
	{"Coherence", "How clearly each small neighbourhood has one orientation, from 0 to 1. Neat swirls have a high coherence and a low order."},
	{"Votes", "Each place votes for its own orientation, and all the numbers but coherence come from that count. By default, dim fibres count like bright ones, and the background hardly at all."},
	{"Colour", "Hue is the orientation, as in the key. Pale colours have a low coherence."},
	{"Brightness", "In the overlay it is the picture's own. In the map it shows where there is structure. It is set for each picture, so do not compare it between them."},
}

// Write writes the page, the plots and the contact sheet, from several goroutines. Call it once.
func (m *Map) Write(folder Folder, analysis *study.Analysis, about About) error {
	var files errgroup.Group
	files.SetLimit(runtime.GOMAXPROCS(0))
	if len(m.sheet.entries) > 0 {
		files.Go(func() error { return m.sheet.write(folder) })
	}
	page := Document{Title: "Orientation report", Facts: m.facts(len(analysis.Groups)), Failures: m.failures, About: about}
	page.Summary = "Angles run along the structure, counter-clockwise from horizontal: “/” is +45°."
	g := newGroups(analysis, m.Colormap, func(name string, plot diagram.Figure, caption string) Figure {
		files.Go(func() error {
			_, err := SaveFigure(folder, name, plot, caption)
			return err
		})
		return PlotFigure(name, caption)
	})
	if len(g.Groups) > 1 {
		page.Sections = append(page.Sections, g.comparison())
	}
	if len(m.rows) > 0 {
		images := m.images()
		if len(g.Groups) == 1 {
			images.Findings = g.Sentences(maxFindings)
		}
		page.Sections = append(page.Sections, images)
	}
	if g.hasVotes() {
		page.Sections = append(append(page.Sections, g.curveSections()...), g.distributions())
		if stacks := g.stacks(); stacks.Figures != nil {
			page.Sections = append(page.Sections, stacks)
		}
		page.Sections = append(page.Sections, Section{Title: "Methods", Text: "A paragraph to paste into your paper.", Passage: m.Methods})
	}
	files.Go(func() error { return folder.WriteFile(mapFile, page.Write) })
	return files.Wait()
}

func (m *Map) facts(groups int) []Fact {
	amount, noun, _ := strings.Cut(number.Count(m.pages, "image"), " ")
	facts := []Fact{{noun + " measured", amount}}
	if m.labelled {
		facts = append(facts, Fact{"regions", humanize.Comma(int64(m.regions))})
	}
	facts = append(facts, Fact{"directional", humanize.Comma(int64(m.directional))})
	if groups > 1 {
		facts = append(facts, Fact{"groups", humanize.Comma(int64(groups))})
	}
	return facts
}

func (m *Map) images() Section {
	table := &Table{Columns: mapColumns(), Rows: m.rows}
	table.DropEmpty("Group", "Page", "Plane", "Region", "Name", "Class", "Peak 2 (°)", "Peak 2 share",
		"Elongation", "To shape (°)", "Relative (°)", "Relative order", "Correlation length", "Defects")
	s := Section{
		Title: "Images", Terms: mapTerms, Table: table, Cards: m.cards, Key: &Figure{Path: "legend.png", Caption: "the key"},
		Text:  "Click a heading to sort, and the pictures follow. Point at a map, or tap it, to read the angle there. Click a picture to open it.",
		Links: []Link{{"summary.csv", "summary.csv"}, {"histogram.csv", "histogram.csv"}, {"legend.png", "legend.png"}},
	}
	const few = 6
	s.CardsFirst = len(m.cards) <= few
	for i := 0; i < few && !s.CardsFirst; i++ {
		card := m.cards[(2*i+1)*len(m.cards)/(2*few)]
		s.Strip = append(s.Strip, Figure{Path: card.Figures[0].Path, Full: card.Figures[0].Full, Caption: card.Title})
	}
	if len(m.sheet.entries) > 0 {
		s.Links = append(s.Links, Link{contactSheetFile, contactSheetFile})
	}
	if len(m.rows) < m.regions {
		s.Text += fmt.Sprintf(" This page lists %s of the %s in summary.csv.", humanize.Comma(int64(len(m.rows))), number.Count(m.regions, "row"))
	}
	if len(m.cards) < m.pages {
		s.Text += fmt.Sprintf(" It has thumbnails of %s, evenly chosen. The other names open any map that was saved.", number.Count(len(m.cards), "image"))
	}
	return s
}
