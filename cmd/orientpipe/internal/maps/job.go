package maps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/masks"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/measure"
)

// result is the stored record of one input.
type result struct {
	Pages []pageResult
	// Stack says that the file has several pages, so their pictures are numbered.
	Stack bool
}

// pageResult has Regions, or else an Error.
type pageResult struct {
	Number               int
	Width, Height        int
	PixelAspect          float64
	Channel, Slice, Time int
	// Series is 0 in a file with one that has no name. PixelSize is a pixel's width in micrometres, or 0.
	Series                  int
	SeriesName, ChannelName string
	PixelSize               float64
	Error, LeftOut          string
	// Notes are about the file. Each region's message ends with them.
	Notes    []string
	Regions  []measure.Summary
	Pictures report.Pictures
	// Lags and Count are nil unless the correlation and the defects were asked for.
	Lags  []measure.Lag
	Count *defectCount

	// records are those of the measures that are merged over the page. They are not stored.
	records map[*measure.Kind][]any
}

type job struct {
	plan
	masks      masks.Finder
	references references
}

// NewJob checks the settings, and returns the work for a batch.
func NewJob(s Settings) (batch.Job, error) {
	j, err := newJob(s)
	if err != nil {
		return batch.Job{}, err
	}
	go legends[j.colormap]() // it takes as long as a small image
	return j.batch(), nil
}

func newJob(s Settings) (_ *job, err error) {
	if err := s.ReadGroups(); err != nil {
		return nil, err
	}
	p, err := s.parse()
	if err != nil {
		return nil, err
	}
	j := &job{plan: p}
	if j.masks, err = masks.New(s.Mask, imageio.Members); err != nil {
		return nil, fault.InSetting("mask", err)
	}
	if j.references, err = newReferences(s.RelativeTo); err != nil {
		return nil, fault.InSetting("relative-to", err)
	}
	return j, nil
}

func (j *job) batch() batch.Job {
	p, s := &j.plan, j.Settings
	work := batch.Job{Settings: p.Settings, ReadsPart: p.pages != nil || s.Select != "" || s.Crop != "", Process: j.process}
	results := p.Settings
	results.Save, results.Format, results.Groups, results.GroupRows, results.Histogram = nil, "", "", nil, ""
	work.Auxiliary = []string{s.Mask, s.Groups, j.references.table, j.references.outlines.Root}
	work.Check = func(names []string) error {
		_, err := s.Design(names, nil)
		return cmp.Or(err, j.references.check(names))
	}
	work.ResultSettings, work.Wants = results, p.choose(func(string) bool { return false }).endings
	work.Depends = func(in batch.Input) []string { return append(j.masks.Files(in), j.references.files(in)...) }
	return pages.OnImages(work)
}

// input is one file that is being processed.
type input struct {
	*job
	task *batch.Task
	file *imageio.Dataset
	// mask and outlines, which are those of --relative-to, may be nil.
	mask, outlines mask
	chosen         []view
	selection
	stacks map[*outputs.Output][]stack
	// rowsDone of rows gives the progress.
	rows     int64
	rowsDone atomic.Int64
}

func (j *job) process(ctx context.Context, task *batch.Task) (any, error) {
	file, err := imageio.Open(task.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	in := &input{job: j, task: task, file: file, selection: j.choose(task.Had)}
	if in.chosen, err = j.views(file); err != nil {
		return nil, err
	}
	defer in.closeMasks()
	if in.mask, err = findMask(j.masks, task.Input, file, in.chosen, true); err != nil {
		return nil, err
	}
	if in.outlines, err = findMask(j.references.outlines, task.Input, file, in.chosen, true); err != nil {
		return nil, fmt.Errorf("--relative-to: %w", err)
	}
	if err := in.createStacks(); err != nil {
		return nil, err
	}
	r, err := in.processPages(ctx)
	if err != nil {
		return r, err
	}
	return r, in.writeWholePageTables(r.Pages)
}

func (in *input) closeMasks() {
	for _, m := range in.openMasks() {
		_ = m.Close() // it was only read
	}
}

func (in *input) openMasks() []mask {
	return slices.DeleteFunc([]mask{in.mask, in.outlines}, func(m mask) bool { return m == nil })
}

func (in *input) createStacks() error {
	var pages []imageio.Page
	for _, v := range in.chosen {
		pages = append(pages, v.Page)
		in.rows += int64(v.Height)
	}
	in.stacks = map[*outputs.Output][]stack{}
	for output, formats := range in.formats {
		for _, format := range formats {
			file, err := in.task.Create(stackSuffix(output, format))
			if err != nil {
				return err
			}
			writer, err := imageio.NewStackWriter(file, format, pages, output.Planes(in.Recipe()))
			if err != nil {
				return err
			}
			in.stacks[output] = append(in.stacks[output], stack{writer, file})
		}
	}
	return nil
}

// stack is the file of one output's numbers, for all pages.
type stack struct {
	*imageio.StackWriter
	file *batch.File
}

// The votes of manyRegions are most of the heap. Collecting them at once spares fresh memory for the record and the tables.
const manyRegions = 2000

// processPages works on several pages at once, since a small page has too few bands for every core.
func (in *input) processPages(ctx context.Context) (result, error) {
	r := result{Pages: make([]pageResult, len(in.chosen)), Stack: len(in.file.Pages) > 1}
	errs := make([]error, len(in.chosen))
	var pages errgroup.Group
	pages.SetLimit(in.task.Pool.Workers() + 1)
	for nth := 0; nth < len(in.chosen) && ctx.Err() == nil; nth++ {
		opening := make(chan struct{})
		opened := sync.OnceFunc(func() { close(opening) })
		pages.Go(func() error {
			r.Pages[nth], errs[nth] = in.processPage(ctx, nth, opened)
			opened()
			if len(r.Pages[nth].Regions) >= manyRegions {
				runtime.GC()
			}
			if errs[nth] != nil && ctx.Err() == nil {
				return in.blankPage(nth)
			}
			return nil
		})
		if in.file.Sequential || slices.ContainsFunc(in.openMasks(), mask.sequential) {
			<-opening
		}
	}
	if err := pages.Wait(); err != nil || ctx.Err() != nil {
		return r, errors.Join(err, ctx.Err())
	}
	if !slices.Contains(errs, nil) {
		return r, errs[0]
	}
	for nth, err := range errs {
		if err != nil {
			r.Pages[nth].Error = in.task.Message(err)
			in.task.Fail(fmt.Errorf("page %d: %w", r.Pages[nth].Number, err))
		}
	}
	return r, nil
}

// blankPage makes a failed page NaN in the number stacks, which the other pages still need.
func (in *input) blankPage(nth int) error {
	page := in.chosen[nth]
	if len(in.chosen) == 1 {
		return nil
	}
	row := slices.Repeat([]float32{float32(math.NaN())}, page.Width)
	for output, stacks := range in.stacks {
		for _, stack := range stacks {
			stack.file.MarkIncomplete()
			for i := range output.Planes(in.Recipe()) * page.Height {
				if err := stack.WriteRows(nth, i/page.Height, i%page.Height, row); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// fromFormat1 marks what a record of format 1 lacks.
func (r result) fromFormat1() {
	for _, page := range r.Pages {
		for i := range page.Regions {
			s := &page.Regions[i]
			if s.Anisotropy, s.OrderLow, s.OrderHigh = math.NaN(), math.NaN(), math.NaN(); !s.Directional {
				s.Remark = "not directional"
			}
		}
	}
}
