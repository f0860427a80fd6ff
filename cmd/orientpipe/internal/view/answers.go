package view

import (
	"cmp"
	"fmt"
	"image"
	"maps"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/spikes"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/visualize"
)

type object = map[string]any

// session gives what stays the same while the server runs.
func (s *Server) session(r *request) error {
	var names, decoding []string
	for _, in := range s.inputs {
		names = append(names, in.Name)
	}
	for _, kind := range decoders.Kinds() {
		decoding = append(decoding, kind.Name)
	}
	flags := maps.Clone(s.Flags)
	maps.DeleteFunc(flags, func(name, value string) bool { return !isAdjustable(name, value) })
	return r.reply(object{"images": names, "flags": flags, "decoders": decoding, "colormaps": visualize.ColormapNames(), "out": s.Out})
}

// image describes a file and one of its planes, and gives the settings that the flags come to.
func (s *Server) image(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	dataset, _ := v.file.dataset() // it has been opened
	var planes [][4]int
	var series []object
	for _, other := range v.all {
		planes = append(planes, [4]int{other.Series + 1, other.Channel, other.Slice, other.Time})
	}
	for _, one := range dataset.Series {
		series = append(series, object{"name": one.Name, "channels": append([]string{}, one.ChannelNames...)})
	}
	var wheel []string
	for bin := range len(study.Shares{}) {
		red, green, blue := r.live.Wheel().At((float64(bin)+0.5)*180/float64(len(study.Shares{})) - 90)
		wheel = append(wheel, fmt.Sprintf("rgb(%.0f %.0f %.0f)", 255*red, 255*green, 255*blue))
	}
	return r.reply(object{
		"width": v.Width, "height": v.Height, "left": v.Area.Min.X, "top": v.Area.Min.Y, "aspect": cmp.Or(v.PixelAspect, 1), "pixelSize": v.Spacing.X,
		"levels": levels(v.Width, v.Height), "tileSide": tileSide, "planes": planes, "series": series, "notes": append([]string{}, v.Notes...),
		"settings": r.live.Settings, "wheel": wheel, "stack": dataset.Series[v.Series].Slices > 1 && r.live.Project == "",
	})
}

// point gives all that is known at one pixel.
func (s *Server) point(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	x, errX := r.index("x", v.Width)
	y, errY := r.index("y", v.Height)
	if err = cmp.Or(errX, errY); err != nil {
		return err
	}
	if r.query.Get("layer") == volumeLayer {
		return s.pointInVolume(r, v, image.Pt(x, y))
	}
	c, err := s.scene(r, v, 0, false)
	if err != nil {
		return err
	}
	answer := object{}
	err = (*pipeline.Pool)(s.pool).Sweep(r.Context(), c.page, c.recipe, image.Rect(x, y, x+1, y+1), func(row *pipeline.Row) error {
		run, err := row.Decode(nil, true)
		if run = run.Within(image.Rect(x, y, x+1, y+1)); err != nil || run.Len() == 0 {
			return err
		}
		channels, modes := make([]float32, c.recipe.Channels), [][2]maybe{{maybe(run.Orientation[0]), maybe(run.Coherence[0])}}
		for j := 0; j < len(channels) && err == nil; j++ {
			err = row.CopyChannel(channels[j:j+1], j, x)
		}
		if run.Second != nil && run.Second[0] >= -90 {
			modes = append(modes, [2]maybe{maybe(run.Second[0]), maybe(run.SecondCoherence[0])})
		}
		answer = object{"modes": modes, "channels": maybes(channels)}
		return err
	})
	if err != nil {
		return err
	}
	return r.reply(answer)
}

// profile gives the samples on a line, with its edges and the widths between them.
func (s *Server) profile(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	src, err := v.source(s.ctx, 0)
	if err != nil {
		return err
	}
	samples, events, err := spikes.Profile(r.Context(), (*pipeline.Pool)(s.pool), src, v.Disturbance(), r.query.Get("line"))
	if err != nil {
		return err
	}
	edges := []object{}
	for _, e := range events {
		edges = append(edges, object{"position": maybe(e.Position), "step": maybe(e.Amplitude), "width": maybe(e.Width), "error": maybe(e.WidthError)})
	}
	return r.reply(object{"samples": maybes(samples), "edges": edges})
}

// statistics gives those of the drawn regions, or else of the page, each with its rose, and all as summary.csv.
func (s *Server) statistics(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	drawn, err := s.drawn(v)
	if err != nil {
		return err
	}
	page, err := v.survey(s.ctx, 0, v.Disturbance().AsIs)
	if err != nil {
		return err
	}
	placed, err := v.Place(drawn, true)
	if err != nil {
		return err
	}
	defer placed.Close()
	summaries, table, err := placed.Measure(r.Context(), page)
	if err != nil {
		return err
	}
	var rows []object
	for _, summary := range summaries {
		row := object{"rose": append([]maybe{}, maybes(study.SharesOf([]measure.Summary{summary}).Normalised())...), "remark": summary.Remark}
		for _, column := range measure.Statistics.Columns {
			row[column.Name] = column.Cell(summary)
		}
		rows = append(rows, row)
	}
	return r.reply(object{"rows": rows, "table": string(table)})
}
