package volumes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/volume"
)

const keyFile = "legend.svg"

// These bound the page. summary.csv has everything.
const mostRows, mostRowsPerVolume = 10_000, 200

type reportPage struct {
	*plan
	rows             []report.Row
	cards            []report.Card
	failures         []report.Failure
	volumes, regions int
}

var reportColumns = []report.Column{
	{Name: "File"}, {Name: "Group"}, {Name: "Volume"}, {Name: "Region", Numeric: true}, {Name: "Holds"},
	{Name: "Azimuth (°)", Numeric: true, Help: "The main axis's angle in the slices: 0 is along x, and “/” is +45."},
	{Name: "Elevation (°)", Numeric: true, Help: "Its angle out of the slices. It is positive if the fibres rise towards later slices as they run to the right."},
	{Name: "Order", Numeric: true, Help: "1 if all fibres are parallel, 0.25 if they spread evenly in a plane, and 0 for no preference."},
	{Name: "Axx", Numeric: true, Help: "With Ayy and Azz, the orientation tensor's shares along x, y and z. They sum to 1."}, {Name: "Ayy", Numeric: true}, {Name: "Azz", Numeric: true},
	{Name: "Planarity", Numeric: true, Help: "Near 1 for sheets, and near 0 for thin fibres."},
}

func (p *reportPage) add(record batch.Record[result], group string) {
	if record.Error != "" {
		p.failures = append(p.failures, report.Failure{Name: record.Name, Cause: record.Error})
	}
	if strings.HasPrefix(record.Name, group+"/") {
		group = ""
	}
	for _, v := range record.Result.Volumes {
		if v.Error != "" {
			p.failures = append(p.failures, report.Failure{Name: v.title(record.Name), Cause: v.Error})
			continue
		}
		p.volumes, p.regions = p.volumes+1, p.regions+len(v.Regions)
		card := 0
		if record.Has(v.pictureSuffix(sectionName(0))) {
			p.cards = append(p.cards, p.card(record, &v))
			card = len(p.cards)
		}
		if len(v.Regions) == 0 {
			p.rows = append(p.rows, report.Row{Cells: append([]string{record.Name, group, v.Label}, make([]string, len(reportColumns)-3)...), Card: card, Note: emptyMask})
		}
		for _, s := range v.Regions[:max(0, min(len(v.Regions), mostRowsPerVolume, max(min(card, 1), mostRows-len(p.rows))))] {
			azimuth, elevation := anglesOf(s.Axis, 1)
			label := ""
			if len(v.Regions) > 1 {
				label = number.UnlessZero(float64(s.Label))
			}
			p.rows = append(p.rows, report.Row{Card: card, Note: remark(s), Cells: []string{
				record.Name, group, v.Label, label, string(s.Structure), number.Fixed(azimuth, 1), number.Fixed(elevation, 1), number.Fixed(s.Order, 3),
				number.Fixed(s.Tensor[0], 3), number.Fixed(s.Tensor[1], 3), number.Fixed(s.Tensor[2], 3), number.Fixed(s.Planarity, 2),
			}})
		}
	}
}

func (p *reportPage) card(record batch.Record[result], v *volumeResult) report.Card {
	found := number.Count(len(v.Regions), "region")
	if len(v.Regions) == 1 {
		found = describe(v.Regions[0])
	}
	card := report.Card{Title: v.title(record.Name), Wide: true}
	card.Text = fmt.Sprintf("%d × %d × %d voxels: %s", v.Size[0], v.Size[1], v.Size[2], joinNotes(found, v.Geometry.Note))
	add := func(name, caption string, scale *report.ScaleBar) {
		if path := batch.OutputName(record.Name, v.pictureSuffix(name)); record.Has(v.pictureSuffix(name)) {
			card.Figures = append(card.Figures, report.Figure{Path: path, Full: path, Caption: caption, Scale: scale})
		}
	}
	for i, axes := range sectionAxes {
		name := func(axis int) string { return AxisNames[volume.Z-axis] }
		across := volume.X + volume.Y + volume.Z - axes[0] - axes[1]
		add(sectionName(i), fmt.Sprintf("%s across, %s down, at %s = %d", name(axes[0]), name(axes[1]), name(across), v.Size[across]/2+1),
			report.NewScaleBar(v.Geometry.micrometres(v.extent(axes[0]))))
	}
	add(polesName, "Pole figure, with equal areas. Rings mark the elevation.", nil)
	add(profileName, "Profiles along "+p.Along, nil)
	return card
}

func (p *reportPage) write(results *batch.Results, analysis *study.Analysis) error {
	settings := p.Settings
	settings.GroupRows = nil
	facts, err := report.ListSettings(settings)
	amount, noun, _ := strings.Cut(number.Count(p.volumes, "volume"), " ")
	page := report.Document{
		Title: "Fibre orientation in 3-D", Summary: "x runs to the right, y down, and z towards later slices. Red fibres run along x, green ones along y, and blue ones along z.",
		Facts: []report.Fact{{Name: noun + " measured", Value: amount}}, Failures: p.failures,
		About: report.About{Version: results.Version, Command: results.Command, Settings: facts},
	}
	if p.regions > p.volumes {
		page.Facts = append(page.Facts, report.Fact{Name: "regions", Value: strconv.Itoa(p.regions)})
	}
	if len(analysis.Groups) > 1 {
		comparison, errPlot := report.Comparison(results, analysis)
		page.Sections, err = append(page.Sections, comparison), cmp.Or(err, errPlot)
	}
	if p.volumes > 0 {
		page.Sections = append(page.Sections, p.section(), report.Section{Title: "Methods", Text: "A paragraph to paste into your paper.", Passage: p.methods(results.Version, analysis)})
	}
	key := diagram.Figure{Panels: []diagram.Panel{diagram.PoleFigure{}}, PanelWidth: 150, PanelHeight: 150}
	return cmp.Or(err, results.WriteFile(keyFile, key.WriteSVG), results.WriteFile(batch.ReportFile, page.Write))
}

func (p *reportPage) section() report.Section {
	const few = 2
	s := report.Section{
		Title: "Volumes", Table: &report.Table{Columns: slices.Clone(reportColumns), Rows: p.rows}, Cards: p.cards, CardsFirst: len(p.cards) <= few,
		Text: "The slices pass through the middle. Their brightness is the volume's own, and pale colours have a low coherence. In the plots, regions are averaged.",
		Key:  &report.Figure{Path: keyFile, Caption: "the key"},
	}
	s.Table.DropEmpty("Group", "Volume", "Region")
	for _, name := range []string{summaryFile, histogramFile, profileFile} {
		s.Links = append(s.Links, report.Link{Text: name, Path: name})
	}
	if len(p.rows) < p.regions {
		s.Text += fmt.Sprintf(" This page lists %d of the %s in summary.csv.", len(p.rows), number.Count(p.regions, "row"))
	}
	return s
}

func (p *reportPage) methods(version string, analysis *study.Analysis) string {
	var m study.Methods
	scale := fmt.Sprintf("%g voxels", p.Sigma.Value)
	if p.Sigma.Physical {
		scale = fmt.Sprintf("%.6g µm", p.Sigma.Value)
	}
	m.Say(true, "Fibre orientation was measured in 3-D with orientpipe %s (preset “%s”).", version, p.Preset)
	m.Say(p.Select != "", "The planes %s were read.", p.Select)
	m.Say(p.VoxelSize != "", "Voxels measured %g × %g × %g µm.", p.voxel.X, p.voxel.Y, p.voxel.Z)
	m.Say(p.Mask != "", "Only the regions of a mask were measured.")
	m.Say(p.isTensor(), "Each voxel's axis is the last eigenvector of the structure tensor, averaged at a scale of %s (σ). "+
		"The orientation tensor is the mean outer product of those axes.", scale)
	m.Say(!p.isTensor(), "Local axes from a small-scale structure tensor were encoded in 28 orientation channels, averaged at a scale of %s (σ), "+
		"and decoded by climbing to the nearest mode (after Felsberg et al., 2015). The orientation tensor is the mean outer product of the local axes, "+
		"weighted by the contrast of their fibres, without those that were taken for noise, grains or surfaces.", scale)
	m.Say(true, "The order is (3λ − 1)/2 of its largest eigenvalue λ.")
	return m.Finish(analysis, "The regions of a volume were averaged.")
}
