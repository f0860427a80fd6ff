package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"sync"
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
	// states has a digest for each shard of what its inputs were like when they were listed.
	states []string

	manifest *manifest
	earlier  history
	// contents holds the checksums of the files that inputs depend on, by their quick fingerprints.
	contents sync.Map
}

// NewPlan lists the inputs and splits them into opts.Shard.Count shards.
func NewPlan(ctx context.Context, cmd Command, job Job, opts Options) (*Plan, error) {
	opts.Shard = cmp.Or(opts.Shard, whole)
	p := &Plan{cmd: cmd, job: job, opts: opts, log: &console{w: opts.Log}, keep: map[string]bool{}}
	out, err := absolute(opts.Out)
	if err != nil {
		return nil, err
	}
	p.out = folder(out)
	if p.earlier, err = p.out.inspect(cmd, cmd.files(!opts.NoReport)); err != nil {
		return nil, err
	}
	if err := p.listInputs(ctx); err != nil {
		return nil, err
	}
	p.shares = split(p.list.Inputs, opts.Shard.Count)
	p.split = digest(fmt.Append(nil, p.shares))
	p.describeShares()
	if err := p.describeRun(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) listInputs(ctx context.Context) (err error) {
	switch {
	case p.opts.Frozen != "":
		p.list, err = readFrozen(p.opts.Frozen)
	case p.job.Computed != nil:
		p.list = &list{Format: FormatVersion}
		for _, name := range p.opts.Args {
			p.list.Inputs = append(p.list.Inputs, entry{Name: rawName(name)})
		}
	default:
		// Another shard may start to fill a new folder while we list, and a spoilt run.json names no files.
		own := history{manifest: &manifest{Files: p.cmd.files(true)}, ledger: p.earlier.ledger}
		if !p.earlier.used {
			own.ledger = &ledger{Shared: true}
		}
		p.list, err = listInputs(ctx, p.job, p.opts.Args, string(p.out), own, p.log)
	}
	if err != nil {
		return err
	}
	if p.job.Check != nil {
		var inputs []string
		for _, e := range p.list.Inputs {
			inputs = append(inputs, string(e.Name))
		}
		if err := p.job.Check(inputs); err != nil {
			return Usagef("%w", err)
		}
	}
	p.list.Repeat = cmp.Or(p.list.Repeat, validText(p.opts.Repeat))
	for _, name := range p.list.Keep {
		p.keep[string(name)] = true
	}
	for _, name := range p.cmd.files(!p.opts.NoReport) {
		if p.reads(name) {
			return Usagef("%s is read by this run and would be overwritten; choose another folder with -o", p.out.path(name))
		}
	}
	return nil
}

// describeShares reads one input of each share, since every shard cannot afford to read them all.
func (p *Plan) describeShares() {
	for _, share := range p.shares {
		if len(share) > 0 && len(p.shares) > 1 && p.opts.Frozen == "" {
			first, _ := p.fingerprint(p.list.input(share[0]).Path) // its own shard will tell
			p.list.Inputs[share[0]].Sample = first.Sample
		}
		var state []byte
		for _, i := range share {
			e := p.list.Inputs[i]
			state = fmt.Appendln(state, e.Size, e.Modified, e.Sample)
		}
		p.states = append(p.states, digest(state))
	}
}

func (p *Plan) describeRun() error {
	settings, err := json.Marshal(p.job.Settings)
	results := settings
	if err == nil && p.job.ResultSettings != nil {
		results, err = json.Marshal(p.job.ResultSettings)
	}
	if err != nil {
		return Usagef("a setting cannot be recorded: %w", err)
	}
	var names []byte
	for _, e := range p.list.Inputs {
		names = append(append(names, e.Name...), 0)
	}
	p.manifest = &manifest{
		Program: Program, Format: FormatVersion,
		identity: identity{
			Version: p.opts.Version, Command: p.cmd.Name, Settings: settings, Names: digest(names),
			ResultKey: identity{Version: p.opts.Version, Command: p.cmd.Name, Settings: results}.key(),
		},
		CommandLine: p.opts.CommandLine, Repeat: p.list.Repeat,
		Root: validText(string(p.list.Root)), Folders: p.list.Folders, Inputs: len(p.list.Inputs), Shards: p.opts.Shard.Count,
		Files: p.cmd.files(true), SharedFolder: p.earlier.ledger.Shared,
	}
	return nil
}

func (p *Plan) record(name string) *record { return p.out.record(name, p.earlier.ledger) }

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
func (p *Plan) matches(id identity) bool {
	return id.key() == p.manifest.key() && id.Names == p.manifest.Names
}
