package volumes

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/volume"
)

const summaryFile, histogramFile, profileFile = "summary.csv", "histogram.csv", "profile.csv"

var (
	placeColumns  = []string{"series", "channel", "time", "region"}
	tensorColumns = []string{"axx", "ayy", "azz", "axy", "axz", "ayz", study.Azimuth, "elevation_deg", "order"}

	summaryColumns = slices.Concat([]string{"file", "status", "message"}, tensorColumns, []string{
		"eigenvalue_1", "eigenvalue_2", "eigenvalue_3", "structure", "support", "anisotropy", study.Planarity, "normal_azimuth_deg", "normal_elevation_deg",
	}, placeColumns, []string{
		"cells", "width", "height", "slices", "voxel_x_um", "voxel_y_um", "voxel_z_um", "series_name", "channel_name", "group", "replicate",
	})
	histogramColumns = slices.Concat([]string{"file"}, placeColumns, []string{study.Azimuth, "elevation_deg", "share"})
	profileColumns   = slices.Concat([]string{"file"}, placeColumns, []string{"position", "position_um", "share"}, tensorColumns)
)

// Columns lists those of all the tables.
func Columns() []string { return slices.Concat(summaryColumns, histogramColumns, profileColumns) }

type tables struct {
	*plan
	summary, histogram, profile *batch.CSV
	// bins has the cells that say where each bin lies.
	bins [volume.Bins]string
	// assumed counts the volumes whose voxels were taken as cubes.
	assumed int
}

func newTables(results *batch.Results, p *plan) (*tables, error) {
	summary, errSummary := results.Create(summaryFile)
	histogram, errHistogram := results.Create(histogramFile)
	profile, errProfile := results.Create(profileFile)
	t := &tables{plan: p, summary: batch.NewCSV(summary, summaryColumns...), histogram: batch.NewCSV(histogram, histogramColumns...), profile: batch.NewCSV(profile, profileColumns...)}
	for bin := range t.bins {
		t.bins[bin] = putAngles(t.histogram, volume.InBin(bin, 0.5, 0.5)).Take()
	}
	return t, cmp.Or(errSummary, errHistogram, errProfile)
}

func (t *tables) flush() error {
	return cmp.Or(t.summary.Flush(), t.histogram.Flush(), t.profile.Flush())
}

func putAngles(row *batch.CSV, axis [3]float64) *batch.CSV {
	azimuth, elevation := anglesOf(axis, 3)
	return row.Fixed(azimuth, 3).Fixed(elevation, 3)
}

// anglesOf keeps the azimuth below 90 when it is rounded to so many decimals.
func anglesOf(axis [3]float64, decimals int) (azimuth, elevation float64) {
	if azimuth, elevation = volume.AnglesOf(axis); azimuth >= 90-math.Pow10(-decimals)/2 {
		return -90, -elevation
	}
	return azimuth, elevation
}

func putTensor(row *batch.CSV, tensor volume.Tensor) *batch.CSV {
	for _, entry := range tensor {
		row.Fixed(entry, 5)
	}
	order, axis := tensor.Order()
	return putAngles(row, axis).Fixed(order, 5)
}

func (t *tables) putPlace(row *batch.CSV, v *volumeResult, label float32) *batch.CSV {
	if t.Mask == "" {
		label = 0
	}
	return row.Int(v.Series).Int(v.Channel).Int(v.Time).Number(number.UnlessZero(float64(label)))
}

// remark says what to know before trusting a region's numbers, or is empty.
func remark(s volume.Summary) string {
	const distinct = 0.08 // between two eigenvalues
	switch values, _ := s.Tensor.Eigen(); {
	case s.Structure == volume.Nothing:
		return "no fibres stand out from noise at this --sigma"
	case s.Structure == volume.Sheets:
		return "it holds sheets, or fibres that are too thick for this --sigma: go by the normal"
	case s.Faint:
		return "it is a dense tangle or only noise, so look at the slices before using the numbers"
	case values[0]-values[2] < 1.5*distinct:
		return "no direction is preferred, so the main axis means little"
	case values[0]-values[1] < distinct:
		return "the fibres spread evenly in a plane, so the main axis means little"
	}
	return ""
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

const emptyMask = "its mask is empty"

func (t *tables) add(record batch.Record[result], member study.Membership) {
	if record.Error != "" {
		t.summary.Text(record.Name, "error", record.Error).Empty(len(summaryColumns)-5).Text(member.Group, member.Replicate).End()
	}
	for i := range record.Result.Volumes {
		v := &record.Result.Volumes[i]
		if v.Geometry.Note != "" {
			t.assumed++
		}
		finish := func(s volume.Summary) {
			t.putPlace(t.summary, v, s.Label).Int(int(s.Cells)).Int(v.Size[0]).Int(v.Size[1]).Int(v.Size[2])
			for _, side := range v.Geometry.Spacing {
				t.summary.Float(v.Geometry.micrometres(side), 6)
			}
			t.summary.Text(v.SeriesName, v.ChannelName, member.Group, member.Replicate).End()
		}
		if len(v.Regions) == 0 {
			t.summary.Text(record.Name, map[bool]string{true: "ok", false: "error"}[v.Error == ""], cmp.Or(v.Error, emptyMask)).Empty(slices.Index(summaryColumns, placeColumns[0]) - 3)
			finish(volume.Summary{})
		}
		for _, s := range v.Regions {
			values, _ := s.Tensor.Eigen()
			putTensor(t.summary.Text(record.Name, "ok", joinNotes(remark(s), v.Geometry.Note, record.Earlier)), s.Tensor)
			t.summary.Fixed(values[0], 5).Fixed(values[1], 5).Fixed(values[2], 5).Text(string(s.Structure)).Fixed(s.Support, 3).Fixed(s.Anisotropy, 4).Fixed(s.Planarity, 4)
			putAngles(t.summary, s.Normal)
			finish(s)
			t.addDistributions(t.putPlace(t.profile.Text(record.Name), v, s.Label).Take(), v.Geometry, s)
		}
	}
}

// addDistributions starts each row with the cells that name the region.
func (t *tables) addDistributions(region string, g geometry, s volume.Summary) {
	for bin, share := range s.Histogram {
		t.histogram.Number(region).Number(t.bins[bin]).Float(share, 5).End()
	}
	for _, d := range s.Profile {
		putTensor(t.profile.Number(region).Float(d.At+1, 8).Float(g.micrometres(d.At*g.Spacing[t.along]), 8).Float(d.Share, 5), d.Tensor).End()
	}
}

// micrometres returns a length in the volume's unit, or NaN if that is unknown.
func (g geometry) micrometres(length float64) float64 {
	if !g.Calibrated {
		return math.NaN()
	}
	return length
}
