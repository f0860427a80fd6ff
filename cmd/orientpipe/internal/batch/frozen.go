package batch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Inputs returns the number of inputs, over all shards.
func (p *Plan) Inputs() int { return len(p.list.Inputs) }

// JobDir returns the absolute path of the folder for a scheduler's scripts and logs.
func (p *Plan) JobDir() string { return p.out.state("jobs") }

// Out returns the absolute path of the output folder.
func (p *Plan) Out() string { return string(p.out) }

// frozen names the list by its content, so that a later submission cannot change it under queued jobs.
func (p *Plan) frozen() (path string, data []byte) {
	data, _ = json.Marshal(p.list) // strings and integers cannot fail
	return filepath.Join(p.JobDir(), "inputs-"+digest(data)+".json"), data
}

// FrozenPath returns where Freeze puts the list of inputs, for [Options].Frozen.
func (p *Plan) FrozenPath() string {
	path, _ := p.frozen()
	return path
}

// Freeze claims the output folder and saves the list of inputs, so that shards which start hours apart
// agree on it. It withdraws the receipts of the shards to be run, so that one which never starts is missed.
func (p *Plan) Freeze(shards []int) error {
	w, err := p.claim(whole)
	if err != nil {
		return err
	}
	defer w.close()
	for _, i := range shards {
		if err := remove(p.out.receiptPath(Shard{i, len(p.shares)})); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(p.JobDir(), 0o777); err != nil {
		return err
	}
	return w.writeFile(p.frozen())
}

func readFrozen(path string) (*list, error) {
	l := new(list)
	if err := readJSON(path, l); err != nil {
		return nil, fmt.Errorf("reading the list of inputs: %w", err)
	}
	if l.Format < 1 || l.Format > FormatVersion || len(l.Inputs) == 0 {
		return nil, fmt.Errorf("%s is not a list of inputs that this version can read", path)
	}
	return l, nil
}

// Unfinished returns the shards, counted from 1, that have work left.
func (p *Plan) Unfinished(ctx context.Context) ([]int, error) {
	if err := p.checkDataset(ctx, slices.Concat(p.shares...)); err != nil {
		return nil, err
	}
	// An input that was only copied is left to its shard to recognise, since that takes reading it.
	finished := func(shard int, r receipt) bool {
		var summaries []string
		work, _ := p.workOf(shard)
		for _, i := range work {
			in := p.list.input(i)
			old := p.record(in.Name)
			s, err := p.sources(in)
			if err != nil || ctx.Err() != nil || old.Error != "" || !s.untouched(old) || !p.satisfies(old) {
				return false
			}
			summaries = append(summaries, old.summaryFor(p.divided()))
		}
		return r.Records == digestAll(summaries[:len(p.shares[shard-1])])
	}
	var shards []int
	earlier, _ := p.earlierRows(ctx)
	for i := range p.shares {
		var r receipt
		err := readJSON(p.out.receiptPath(Shard{i + 1, len(p.shares)}), &r)
		if err != nil || !p.matches(r.identity) || r.Split != p.split || r.State != p.states[i] ||
			r.NoReport && !p.opts.NoReport || !finished(i+1, r) || i == 0 && !slices.Equal(r.Earlier, earlier) {
			shards = append(shards, i+1)
		}
	}
	return shards, ctx.Err()
}
