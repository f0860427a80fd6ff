package volumes

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/masks"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/volume"
)

// result is the stored record of one input.
type result struct{ Volumes []volumeResult }

// volumeResult has Regions, or else an Error.
type volumeResult struct {
	pages.Place
	// Suffix follows the input's name in those of its outputs, and Label says the same in words.
	Suffix, Label string
	Size          volume.Point
	Geometry      geometry
	Error         string
	Regions       []volume.Summary
	// Pictured says that the report has its pictures.
	Pictured bool
}

type job struct {
	plan
	masks masks.Finder
}

// NewJob checks the settings, and returns the work for a batch.
func NewJob(s Settings) (batch.Job, error) {
	if err := s.ReadGroups(); err != nil {
		return batch.Job{}, err
	}
	p, err := s.parse()
	j := &job{plan: p}
	if err != nil {
		return batch.Job{}, err
	}
	if j.masks, err = masks.New(s.Mask, members); err != nil {
		return batch.Job{}, fault.InSetting("mask", err)
	}
	results := p.Settings
	results.Grouping = study.Grouping{}
	work := pages.OnImages(batch.Job{
		Settings: p.Settings, ResultSettings: results, ReadsPart: s.Select != "", Divides: true,
		Auxiliary: []string{s.Mask, s.Groups}, Depends: j.masks.Files, Process: j.process,
		Check: func(names []string) error {
			_, err := s.Design(names, nil)
			return err
		},
	})
	work.Noun, work.Members = "volumes", members
	return work, nil
}

// measured is a volume that is being worked on.
type measured struct {
	*plan
	*volumeResult
	geometry
	prepared *volume.Prepared
	// sums are those of the parts so far.
	sums
}

// sums are what a sweep leaves besides its files.
type sums struct {
	Tally    volume.Tally
	Sections sections
}

func (j *job) process(ctx context.Context, task *batch.Task) (any, error) {
	file, err := openDataset(task.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	stacks, err := file.stacks(j.planes)
	maskPath, errMask := j.masks.Find(task.Input)
	if err = cmp.Or(err, errMask); err != nil {
		return nil, err
	}
	labels, err := openMask(maskPath)
	if err != nil {
		return nil, err
	}
	if labels != nil {
		defer func() { _ = labels.Close() }() // it was only read
	}
	const mostPictured = 240
	r, pictures := result{make([]volumeResult, len(stacks))}, task.Share(mostPictured)
	if !task.Report() {
		pictures = 0
	}
	var volumes []*measured
	errs := make([]error, len(stacks))
	for i, s := range stacks {
		m := &measured{plan: &j.plan, volumeResult: &r.Volumes[i]}
		m.Place, m.Pictured = s.Place, (i*pictures)%len(stacks) < pictures
		m.Suffix, m.Label = nameStack(s.Place, file.Series)
		if errs[i] = m.prepare(file, s, labels); errs[i] == nil {
			volumes = append(volumes, m)
		}
	}
	if volumes == nil {
		return nil, errs[0]
	}
	if err := sweepAll(ctx, task, volumes); err != nil {
		return nil, err
	}
	for i, err := range errs {
		if err != nil {
			r.Volumes[i].Error = task.Message(err)
			task.Fail(fmt.Errorf("%s: %w", r.Volumes[i].Label, err))
		}
	}
	return r, nil
}

// nameStack names a stack along the axes that its file has, whatever is selected.
func nameStack(at pages.Place, all []imageio.Series) (suffix, label string) {
	series := all[at.Series-1]
	var words []string
	for _, axis := range []struct {
		letter, noun, name string
		at, length         int
	}{{"s", "series", at.SeriesName, at.Series, len(all)}, {"c", "channel", at.ChannelName, at.Channel, series.Channels}, {"t", "time", "", at.Time, series.Times}} {
		if axis.length > 1 {
			suffix, words = suffix+fmt.Sprint(".", axis.letter, axis.at), append(words, cmp.Or(axis.name, fmt.Sprint(axis.noun, " ", axis.at)))
		}
	}
	return suffix, strings.Join(words, ", ")
}

func (m *measured) prepare(file *dataset, s stack, labels *mask) (err error) {
	stack := file.volumeOf(s.indices, func(d *imageio.Dataset, page int) (raster.Source, error) { return d.Source(page, m.component) })
	if m.geometry, err = file.calibrate(s, m.voxel); err != nil {
		return err
	}
	m.Size, m.Geometry, stack.Spacing = stack.Size, m.geometry, m.Spacing
	recipe, err := m.recipe(m.finest())
	if err != nil {
		return fmt.Errorf("%w: give it with --voxel-size", err)
	}
	if err := recipe.Validate(); err != nil {
		return fmt.Errorf("in voxels of %s µm, --%w", number.Significant(m.finest(), 4), err)
	}
	own, err := labels.on(s, file.Series[s.Series-1].Slices)
	if err == nil {
		m.prepared, err = volume.Prepare(stack, own, recipe)
	}
	return err
}

// start empties the sums.
func (s *sums) start(m *measured) {
	if *s = (sums{Tally: volume.Tally{Along: m.along}}); m.Pictured {
		s.Sections.allocate(m.Size)
	}
}

// sweep writes the outputs of some cells, and adds them to the sums.
func (m *measured) sweep(ctx context.Context, task *batch.Task, cells volume.Box, into *sums, create func(suffix string) (io.WriterAt, error), done func(cells volume.Box)) error {
	request := volume.Request{Cells: cells, Tally: &into.Tally, Colours: m.Pictured}
	var writers []sliceWriter
	if m.Pictured {
		writers = append(writers, func(f *volume.Field, z int) error { return into.Sections.take(f, m.Size, z) })
	}
	for _, o := range m.outputs {
		write, err := o.start(target{m, func(suffix string) (io.WriterAt, error) { return create(m.Suffix + suffix) }})
		if err != nil {
			return err
		}
		writers, request.Quantities, request.Colours = append(writers, write), slices.Concat(request.Quantities, o.needs), request.Colours || o.colours
	}
	request.Sink = func(f *volume.Field) error {
		defer done(f.Cells)
		return schedule.Each(ctx, task.Pool, schedule.Parts{Count: len(writers) * f.Cells.Len(volume.Z)}, func(_ context.Context, i int) error {
			return writers[i%len(writers)](f, f.Cells.Min[volume.Z]+i/len(writers))
		})
	}
	return m.prepared.Sweep(ctx, task.Pipeline(), request)
}

// conclude turns the sums into the result and the report's pictures, and frees them.
func (m *measured) conclude(task *batch.Task) (err error) {
	if m.Regions = m.Tally.Summaries(); m.Pictured {
		err = m.savePictures(task)
	}
	m.sums = sums{}
	return err
}
