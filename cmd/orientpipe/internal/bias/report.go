package bias

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/decoders"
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
			page.Sections = append(page.Sections, report.Section{Title: p.title, Short: p.short, Text: p.text, Figures: []report.Figure{figure}})
		}
		page.Sections = append(page.Sections, s.photoSection())
	}
	return results.WriteFile(batch.ReportFile, page.Write)
}

// ranked returns the outcomes at the noise that is shown, least biased first, and then the controls.
func (s *summary) ranked() (decoded, controls []pooled) {
	for channels := range s.Channels {
		for _, p := range s.at(s.shownNoise(), channels) {
			if p.Decoder == Control {
				controls = append(controls, p)
			} else {
				decoded = append(decoded, p)
			}
		}
	}
	slices.SortStableFunc(decoded, func(a, b pooled) int { return cmp.Compare(math.Abs(a.bias()), math.Abs(b.bias())) })
	return decoded, controls
}

func (s *summary) ranking() report.Section {
	table := &report.Table{Columns: []report.Column{
		{Name: "Rank", Numeric: true}, {Name: "Decoder"}, {Name: "Channels", Numeric: true},
		{Name: "Bias (°)", Numeric: true, Help: "The amplitude of the error that repeats with the channels. If it is saturated, nearly all estimates lie on the channel centres."},
		{Name: "95% from (°)", Numeric: true}, {Name: "to (°)", Numeric: true},
		{Name: "Error (°)", Numeric: true, Help: "The mean difference from the same decoder's de-rotated, noise-free estimate."},
		{Name: "Ripple (%)", Numeric: true, Help: "The largest departure of a 5-degree bin from a flat histogram."},
		{Name: "Iterations", Numeric: true}, {Name: "Not converged (%)", Numeric: true},
	}}
	decoded, controls := s.ranked()
	for i, p := range slices.Concat(decoded, controls) {
		rank, size := strconv.Itoa(i+1), number.Fixed(p.bias(), 3)
		if p.Decoder == Control {
			rank = ""
		}
		if p.saturated() {
			size += " (saturated)"
		}
		steps, unsettled := p.iterations()
		table.Rows = append(table.Rows, report.Row{Cells: []string{
			rank, label(p.Decoder), strconv.Itoa(p.Channels), size, number.Fixed(p.Low, 3), number.Fixed(p.High, 3), number.Fixed(p.meanError(), 2),
			number.Fixed(100*p.ripple(), 1), number.Fixed(steps, 1), number.Fixed(100*unsettled, 2),
		}})
	}
	return report.Section{
		Title: "The decoders, least biased first", Short: "Ranking", Findings: s.verdict(), Terms: s.decoderTerms(), Table: table,
		Text:  "A decoder turns a pixel's averaged channels into one orientation. The photos are pooled, with an equal say each.",
		Links: []report.Link{{Text: pooledFile, Path: pooledFile}},
	}
}

// verdict names the least biased decoder, and those that are about as good.
func (s *summary) verdict() []string {
	ranked, _ := s.ranked()
	if len(ranked) == 0 {
		return nil
	}
	name := func(p pooled) string {
		if len(s.Channels) > 1 {
			return fmt.Sprintf("%s with %d channels", p.Decoder, p.Channels)
		}
		return p.Decoder
	}
	best, worst := ranked[0], ranked[len(ranked)-1]
	text := fmt.Sprintf("%s is the least biased at noise %v: %s° (95%% interval %s° to %s°; %s).", name(best), s.Noise[s.shownNoise()],
		number.Fixed(best.bias(), 2), number.Fixed(best.Low, 2), number.Fixed(best.High, 2), number.Count(len(s.cards), "photo"))
	var rivals []string
	for _, p := range ranked[1:] {
		if max(0, p.Low, -p.High) <= max(best.High, -best.Low) {
			rivals = append(rivals, name(p))
		}
	}
	if rivals != nil {
		text += " Its interval overlaps, in size, that of " + strings.Join(rivals, ", ") + "."
	}
	if len(rivals) < len(ranked)-1 {
		text += fmt.Sprintf(" The most biased is %s, at %s°.", name(worst), number.Fixed(worst.bias(), 2))
	}
	return []string{text}
}

func (s *summary) decoderTerms() (terms []report.Fact) {
	for _, kind := range decoders.Kinds() {
		if slices.ContainsFunc(s.Decoders, func(name string) bool { return name == kind.Name || strings.HasPrefix(name, kind.Name+":") }) {
			terms = append(terms, report.Fact{Name: kind.Usage(), Value: kind.Summary + "."})
		}
	}
	if slices.Contains(s.Decoders, Control) {
		terms = append(terms, report.Fact{Name: Control, Value: "the structure tensor, as the control. It has no channels, so its bias is the floor of the measurement, and it is not ranked."})
	}
	return terms
}

func (s *summary) photoSection() report.Section {
	s.photos.Columns = []report.Column{{Name: "Photo"}}
	for _, name := range s.Decoders {
		s.photos.Columns = append(s.photos.Columns, report.Column{Name: name, Numeric: true})
	}
	return report.Section{
		Title: "Photos", Table: &s.photos, Cards: s.cards, Links: []report.Link{{Text: photosFile, Path: photosFile}},
		Text: fmt.Sprintf("Each photo's bias in degrees, at %d channels and noise %v, and its middle under every decoder, at full saturation and the photo's own brightness. "+
			"Bias shows as flat bands of one hue where the colour should change smoothly.", s.Channels[0], s.Noise[s.shownNoise()]),
	}
}

func label(decoder string) string {
	if decoder == Control {
		return Control + " (control)"
	}
	return decoder
}
