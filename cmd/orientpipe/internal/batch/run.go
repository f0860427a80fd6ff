package batch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/internal/schedule"
)

// run is a Plan being carried out.
type run struct {
	*Plan
	space    *workspace
	pool     *schedule.Pool
	progress *progress
	started  time.Time
	// withdraw removes the tables, before the first change that would make them wrong.
	withdraw        func() error
	skipped, failed atomic.Int64
	replacing       sync.Once
}

// Run processes the plan's shard and, if that is the only one, writes the tables.
// It returns an error if any input failed, and the context's error if it was interrupted.
func (p *Plan) Run(ctx context.Context) error {
	err := p.runShard(ctx)
	if diskFull(err) {
		return fmt.Errorf("%w; make room, then run the same command to carry on", err)
	}
	return err
}

func (p *Plan) runShard(ctx context.Context) error {
	shard := p.opts.Shard
	space, err := p.claim(shard)
	if err != nil {
		return err
	}
	defer space.close()
	if shard == whole {
		space.sweep()
	}
	if err := remove(p.out.receiptPath(shard)); err != nil {
		return err
	}
	r := &run{Plan: p, space: space, started: time.Now(), withdraw: sync.OnceValue(p.removeTables)}
	share := p.shares[shard.Index-1]
	if err := r.processAll(ctx, share); err != nil {
		return err
	}
	done := receipt{
		Format: FormatVersion, identity: p.manifest.identity, Split: p.split,
		NoReport: p.opts.NoReport, Failed: int(r.failed.Load()), Places: share,
	}
	for _, i := range share {
		done.Inputs = append(done.Inputs, p.list.Inputs[i].Name)
	}
	if err := space.writeJSON(p.out.receiptPath(shard), done); err != nil {
		return err
	}
	where := "results in " + p.opts.Out
	if shard == whole {
		if err := finish(ctx, p.cmd, space, done, p.manifest.Repeat); err != nil {
			return err
		}
		r.noteLeftovers()
	} else {
		where = fmt.Sprintf("after all %d shards, run: orientpipe merge %s", shard.Count, p.opts.Out)
	}
	return conclude(p.log, done, int(r.skipped.Load()), where)
}

// claim makes the folder an output folder of this run.
func (p *Plan) claim(shard Shard) (*workspace, error) {
	space, err := p.out.open(shard)
	if err != nil {
		return nil, err
	}
	same := p.earlier != nil && p.matches(p.earlier.identity)
	if !same {
		err = p.removeTables()
	}
	// A shard that finds its run described leaves that to the first.
	if err == nil && (shard == whole || !same || p.earlier.Shards != shard.Count) {
		err = space.writeManifest(p.manifest)
	}
	if err != nil {
		space.close()
		return nil, err
	}
	return space, nil
}

func (p *Plan) removeTables() error {
	for _, name := range p.cmd.Files {
		if err := remove(p.out.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// processAll is the list and load stages. There is one loader more than there are workers,
// so that one can wait for a file while the others keep the pool busy.
func (r *run) processAll(ctx context.Context, share []int) error {
	r.pool = schedule.New(r.opts.Workers, r.opts.Memory)
	defer r.pool.Close()
	var total int64
	for _, i := range share {
		total += r.list.Inputs[i].weight()
	}
	r.progress = startProgress(r.log, len(share), total)
	defer r.progress.stop()

	loaders := min(r.pool.Workers()+1, len(share))
	queue := make(chan int, loaders)
	stages, ctx := errgroup.WithContext(ctx)
	stages.Go(func() error {
		defer close(queue)
		for _, i := range share {
			select {
			case queue <- i:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range loaders {
		stages.Go(func() error {
			for i := range queue {
				if err := r.handle(ctx, i); err != nil {
					return err
				}
				r.progress.inputs.Add(1)
			}
			return nil
		})
	}
	return stages.Wait()
}

// handle brings one input's outputs and record up to date. Its error stops the whole run.
func (r *run) handle(ctx context.Context, i int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e := r.list.Inputs[i]
	t := &Task{Input: r.list.input(i), Pool: r.pool, run: r, staged: staging{space: r.space}, weight: e.weight()}
	defer t.staged.discard()
	// The sources are stamped before they are read, so a change during the work is seen next time.
	sources, failure := r.job.sources(t.Input)
	if e.Problem != "" {
		failure = errors.New(e.Problem)
	}
	old, _ := r.out.record(t.Name) // a damaged record is as good as none
	if failure == nil && r.current(old, sources) {
		r.skipped.Add(1)
		r.progress.total.Add(-t.weight)
		return nil
	}
	defer t.Progress(1)
	if err := r.retire(t.Name, old); err != nil {
		return err
	}
	if failure == nil {
		failure = r.commit(ctx, t, sources)
	}
	switch {
	case failure == nil:
		if t.partial.Load() {
			r.failed.Add(1)
		}
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case diskFull(failure):
		return failure
	}
	t.Fail(failure)
	r.failed.Add(1)
	return r.space.writeJSON(r.out.recordPath(t.Name),
		record{Format: FormatVersion, Name: e.Name, Key: r.key, Error: t.Message(failure)})
}

// retire removes an input's earlier outputs, and then the record that lists them.
func (r *run) retire(name string, old *record) error {
	if err := r.withdraw(); err != nil || old == nil {
		return err
	}
	if e := r.earlier; e != nil && e.Root != r.manifest.Root {
		r.replacing.Do(func() { r.log.printf("replacing the results of files of the same names in %s", e.Root) })
	}
	for _, o := range old.Outputs {
		if !r.reads(name + o.Suffix) {
			if err := remove(r.out.path(name + o.Suffix)); err != nil {
				return err
			}
		}
	}
	return remove(r.out.recordPath(name))
}

// commit processes an input, and then writes its record and moves its outputs into place, in that order.
func (r *run) commit(ctx context.Context, t *Task, sources string) error {
	rec := record{Format: FormatVersion, Name: rawName(t.Name), Key: r.key, Sources: sources}
	files, err := t.produce(ctx, &rec)
	if err != nil {
		return err
	}
	if rec.Partial && ctx.Err() != nil { // its pages may have failed only because of that
		return ctx.Err()
	}
	if err := r.space.writeJSON(r.out.recordPath(t.Name), rec); err != nil {
		return err
	}
	return t.staged.publish(files)
}

// noteLeftovers points out outputs whose inputs are not part of this run. They may be the only
// results of files that have since been deleted, so they stay.
func (r *run) noteLeftovers() {
	others := -len(r.list.Inputs)
	eachEntry(r.out.state(recordsDir), func(fs.DirEntry) bool {
		others++
		return true
	})
	if others > 0 {
		r.log.printf("%s also holds results of %s from earlier runs, which the tables and run.json do not cover",
			r.opts.Out, count(others, "other input"))
	}
}

// conclude prints the last line of a run, or returns it as an error if an input failed.
func conclude(log *console, done receipt, skipped int, where string) error {
	if done.Failed > 0 {
		return fmt.Errorf("%d of %s failed; %s", done.Failed, count(len(done.Inputs), "input"), where)
	}
	already := ""
	if skipped > 0 {
		already = fmt.Sprintf(" (%d already up to date)", skipped)
	}
	log.printf("%s done%s; %s", count(len(done.Inputs), "input"), already, where)
	return nil
}
