package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
)

// Plan is a run whose inputs are listed and whose output folder is checked. Making one writes nothing.
type Plan struct {
	cmd  Command
	job  Job
	opts Options
	log  *console
	out  folder

	list *list
	keep map[string]bool
	// shares holds each shard's places in the list, and split is its digest.
	shares [][]int
	split  string

	manifest, earlier *manifest
	key               string
}

// NewPlan lists the inputs and splits them into opts.Shard.Count shards.
func NewPlan(ctx context.Context, cmd Command, job Job, opts Options) (*Plan, error) {
	opts.Shard = cmp.Or(opts.Shard, whole)
	p := &Plan{cmd: cmd, job: job, opts: opts, log: &console{w: opts.Log}, keep: map[string]bool{}}
	settings, err := json.Marshal(job.Settings)
	if err != nil {
		return nil, Usagef("a setting cannot be recorded: %w", err)
	}
	out, err := absolute(opts.Out)
	if err != nil {
		return nil, err
	}
	p.out = folder(out)
	earlier, shared, err := p.out.inspect(cmd)
	if err != nil {
		return nil, err
	}
	if opts.Frozen != "" {
		p.list, err = readFrozen(opts.Frozen)
	} else {
		p.list, err = listInputs(ctx, job, opts.Args, out, p.log)
	}
	if err != nil {
		return nil, err
	}
	p.list.Repeat = cmp.Or(p.list.Repeat, validText(opts.Repeat))
	for _, name := range p.list.Keep {
		p.keep[string(name)] = true
	}
	if i := slices.IndexFunc(cmd.Files, p.reads); i >= 0 {
		return nil, Usagef("%s is read by this run and would be overwritten; choose another folder with -o", p.out.path(cmd.Files[i]))
	}
	var names []byte
	for _, e := range p.list.Inputs {
		names = append(append(names, e.Name...), 0)
	}
	p.shares = split(p.list.Inputs, opts.Shard.Count)
	p.split = digest(fmt.Append(nil, p.shares))
	p.earlier, p.manifest = earlier, &manifest{
		Program: Program, Format: FormatVersion,
		identity:    identity{Version: opts.Version, Command: cmd.Name, Settings: settings, Names: digest(names)},
		CommandLine: opts.CommandLine, Repeat: p.list.Repeat,
		Root: validText(string(p.list.Root)), Inputs: len(p.list.Inputs), Shards: opts.Shard.Count,
		Files: cmd.Files, SharedFolder: shared,
	}
	p.key = p.manifest.key()
	return p, nil
}

// reads reports whether a name in the output folder is an input, or is or lies in something auxiliary.
func (p *Plan) reads(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if p.keep[name] {
			return true
		}
	}
	return false
}

// matches reports whether id has this plan's settings and inputs.
func (p *Plan) matches(id identity) bool { return id.key() == p.key && id.Names == p.manifest.Names }
