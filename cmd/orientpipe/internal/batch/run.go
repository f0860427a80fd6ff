package batch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// run is a Plan being carried out.
type run struct {
	*Plan
	space    *workspace
	pool     *schedule.Pool
	progress *progress
	// withdraw removes the tables, before the first change that would make them wrong.
	withdraw        func() error
	skipped, failed atomic.Int64
	// summaries are those of the records, by their places in the list.
	summaries []string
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
	work, piece := p.workOf(shard.Index)
	if err := p.checkDataset(ctx, work); err != nil {
		return err
	}
	space, err := p.claim(shard)
	if err != nil {
		return err
	}
	defer space.close()
	if err := remove(p.out.receiptPath(shard)); err != nil {
		return err
	}
	r := &run{Plan: p, space: space, withdraw: sync.OnceValue(p.removeTables), summaries: make([]string, len(p.list.Inputs))}
	if err := r.processAll(ctx, work); err != nil {
		return err
	}
	done := r.receipt(ctx, p.shares[shard.Index-1])
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := space.writeJSON(p.out.receiptPath(shard), done); err != nil {
		return err
	}
	where := fmt.Sprintf("after all %d shards, run: orientpipe merge %s", shard.Count, p.opts.Out)
	if piece != whole {
		name := printable(p.list.input(work[0]).Name)
		if done.Failed > 0 {
			return fmt.Errorf("part %v of %s failed; %s", piece, name, where)
		}
		p.log.printf("part %v of %s done; %s", piece, name, where)
		return nil
	}
	if shard == whole {
		where = "results in " + p.opts.Out
		last := finishing{cmd: p.cmd, space: space, history: p.earlier, force: p.opts.Force, log: p.log}
		if err := last.finish(ctx, done, p.manifest); err != nil {
			return err
		}
	}
	return conclude(p.log, done, cmp.Or(p.cmd.InputNoun, "input"), int(r.skipped.Load()), where)
}

func (r *run) receipt(ctx context.Context, share []int) receipt {
	done := receipt{
		Format: FormatVersion, identity: r.manifest.identity, Split: r.split, State: r.states[r.opts.Shard.Index-1],
		NoReport: r.opts.NoReport, Failed: int(r.failed.Load()), Places: share, Divided: r.divided(),
	}
	var summaries []string
	for _, i := range share {
		done.Inputs, summaries = append(done.Inputs, r.list.Inputs[i].Name), append(summaries, r.summaries[i])
	}
	done.Records = digestAll(summaries)
	if r.opts.Shard.Index == 1 && r.earlier.used {
		var others int
		if done.Earlier, others = r.earlierRows(ctx); len(done.Earlier) > 0 {
			r.log.printf("the tables also keep %s of earlier runs", number.Count(len(done.Earlier), "input"))
		}
		if others > 0 {
			r.log.printf("%s also holds the outputs of %s, which the tables leave out: they have changed, are gone or renamed, or had other settings",
				r.opts.Out, number.Count(others, "earlier input"))
		}
	}
	return done
}

// claim makes the folder an output folder of this run.
func (p *Plan) claim(shard Shard) (*workspace, error) {
	m := p.manifest
	space, err := p.out.open(digestAll([]string{m.key(), m.Names, p.split, fmt.Sprint(shard.Count)}), shard)
	if err != nil {
		return nil, err
	}
	if err := p.describeIn(space, shard); err != nil {
		space.close()
		return nil, err
	}
	return space, nil
}

func (p *Plan) describeIn(space *workspace, shard Shard) error {
	// Another run may have ended since the plan was made.
	h, err := p.out.inspect(p.cmd, p.cmd.files(!p.opts.NoReport))
	if err != nil {
		return err
	}
	p.earlier, p.manifest.SharedFolder = h, h.ledger.Shared
	if err := space.writeLedger(h.ledger); err != nil {
		return err
	}
	old, m := h.manifest, p.manifest
	same := old != nil && p.matches(old.identity) && old.Repeat == m.Repeat && old.Root == m.Root && slices.Equal(old.Folders, m.Folders)
	if !same {
		if err := p.removeTables(); err != nil {
			return err
		}
	}
	// A shard that finds its run described leaves the command line to the first.
	if shard == whole || !same || old.Shards != m.Shards {
		err = space.writeManifest(m)
	}
	if err == nil && m.Shards > 1 {
		err = space.writeJSON(p.out.state(statesFile), p.states)
	}
	return err
}

func (p *Plan) removeTables() error { return p.out.removeOwn(p.earlier.ledger, p.cmd.files(true)) }

// processAll is the list and load stages. There is one loader more than there are workers,
// so that one can wait for a file while the others keep the pool busy.
func (r *run) processAll(ctx context.Context, share []int) error {
	r.pool = schedule.New(r.opts.Workers, r.opts.Memory)
	defer r.pool.Close()
	var total int64
	for _, i := range share {
		total += r.list.Inputs[i].weight()
	}
	if r.progress = startProgress(r.log, len(share), total); r.opts.Watch != nil {
		r.opts.Watch(r.progress.fraction)
	}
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

// conclude prints the last line of a run, or returns it as an error if an input failed.
func conclude(log *console, done receipt, noun string, skipped int, where string) error {
	if done.Failed > 0 {
		return fmt.Errorf("%d of %s failed; %s", done.Failed, number.Count(len(done.Inputs), noun), where)
	}
	already := ""
	if skipped > 0 {
		already = fmt.Sprintf(" (%d already up to date)", skipped)
	}
	log.printf("%s done%s; %s", number.Count(len(done.Inputs), noun), already, where)
	return nil
}
