package bias

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/internal/number"
)

// summary is what is kept of the photos for the pooled table and the report.
type summary struct {
	Settings
	// pooled is in the order of a result's outcomes.
	pooled   []pooled
	photos   report.Table
	cards    []report.Card
	failures []report.Failure
}

// at returns the pooled outcomes of every decoder, by the indices of a noise level and a channel count.
func (s *summary) at(noise, channels int) []pooled {
	return s.pooled[(noise*len(s.Channels)+channels)*len(s.Decoders):][:len(s.Decoders)]
}

func (s *summary) add(record batch.Record[result]) {
	if record.Error != "" {
		s.failures = append(s.failures, report.Failure{Name: record.Name, Cause: record.Error})
		return
	}
	outcomes := record.Result.Outcomes
	if s.pooled == nil {
		s.pooled = make([]pooled, len(outcomes))
	}
	row := report.Row{Cells: []string{record.Name}, Card: len(s.cards) + 1}
	for i := range outcomes {
		o := &outcomes[i]
		if s.pooled[i].add(o); o.Noise == s.Noise[s.shownNoise()] && o.Channels == s.Channels[0] {
			row.Cells = append(row.Cells, number.Fixed(o.bias(), 2))
		}
	}
	s.photos.Rows = append(s.photos.Rows, row)
	card := report.Card{Title: record.Name, Text: record.Result.Message, Wide: true}
	if sheet := record.Name + mapsSuffix; record.Has(mapsSuffix) {
		card.Figures = []report.Figure{{Path: sheet, Full: sheet}}
	}
	s.cards = append(s.cards, card)
}

func (s *summary) writeReport(results *batch.Results) error {
	settings, err := report.ListSettings(s.Settings)
	if err != nil {
		return err
	}
	page := report.Document{
		Title: "Decoder bias",
		Summary: "Each photo was turned through 180 degrees, which makes its true orientations uniform. " +
			"What still repeats with the channels is the decoder's bias: positive towards the channel centres, negative away from them.",
		Facts: []report.Fact{
			{Name: "Photos measured", Value: strconv.Itoa(len(s.cards))},
			{Name: "Rotations", Value: strconv.Itoa(s.Rotations)},
			{Name: "Decoders", Value: strconv.Itoa(len(s.Decoders))},
		},
		Failures: s.failures,
		About:    report.About{Version: results.Version, Command: results.Command, Settings: settings},
	}
	if len(s.pooled) > 0 {
		page.Sections = append(page.Sections, s.ranking())
		for _, p := range plots {
			figure, err := report.SaveFigure(results, p.name, p.draw(s), "")
			if err != nil {
				return err
			}
			page.Sections = append(page.Sections, report.Section{Title: p.title, Text: p.text, Figures: []report.Figure{figure}})
		}
		page.Sections = append(page.Sections, s.photoSection())
	}
	return results.WriteFile(batch.ReportFile, page.Write)
}

func (s *summary) ranking() report.Section {
	table := &report.Table{Columns: []report.Column{
		{Name: "Rank", Numeric: true}, {Name: "Decoder"}, {Name: "Channels", Numeric: true},
		{Name: "Bias (°)", Numeric: true, Help: "The amplitude of the error that repeats with the channels"},
		{Name: "95% from (°)", Numeric: true}, {Name: "to (°)", Numeric: true},
		{Name: "Error (°)", Numeric: true, Help: "The mean difference from the same decoder's de-rotated, noise-free estimate"},
		{Name: "Ripple (%)", Numeric: true, Help: "The largest departure of a 5-degree bin from a flat histogram"},
		{Name: "Iterations", Numeric: true}, {Name: "Not converged (%)", Numeric: true},
	}}
	var ranked []pooled
	for channels := range s.Channels {
		ranked = append(ranked, s.at(s.shownNoise(), channels)...)
	}
	slices.SortStableFunc(ranked, func(a, b pooled) int { return cmp.Compare(math.Abs(a.bias()), math.Abs(b.bias())) })
	for rank, p := range ranked {
		steps, unsettled := p.iterations()
		table.Rows = append(table.Rows, report.Row{Cells: []string{
			strconv.Itoa(rank + 1), label(p.Decoder), strconv.Itoa(p.Channels),
			number.Fixed(p.bias(), 3), number.Fixed(p.Low, 3), number.Fixed(p.High, 3), number.Fixed(p.meanError(), 2),
			number.Fixed(100*p.ripple(), 1), number.Fixed(steps, 1), number.Fixed(100*unsettled, 2),
		}})
	}
	return report.Section{
		Title: "The decoders, least biased first", Table: table,
		Text:  fmt.Sprintf("Pooled over the photos, at noise %v. The control has no channels, so its bias is the floor of the measurement.", s.Noise[s.shownNoise()]),
		Links: []report.Link{{Text: pooledFile, Path: pooledFile}},
	}
}

func (s *summary) photoSection() report.Section {
	s.photos.Columns = []report.Column{{Name: "Photo"}}
	for _, name := range s.Decoders {
		s.photos.Columns = append(s.photos.Columns, report.Column{Name: name, Numeric: true})
	}
	return report.Section{
		Title: "Photos", Table: &s.photos, Cards: s.cards, Links: []report.Link{{Text: photosFile, Path: photosFile}},
		Text: fmt.Sprintf("Each photo's bias in degrees, at %d channels and noise %v, and its middle under every decoder, at full saturation. "+
			"Bias shows as flat bands of one hue where the colour should change smoothly.", s.Channels[0], s.Noise[s.shownNoise()]),
	}
}

func label(decoder string) string {
	if decoder == Control {
		return Control + " (control)"
	}
	return decoder
}
