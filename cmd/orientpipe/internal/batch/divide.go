package batch

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// With more shards than inputs, a job that Divides gives each input to several shards. Each stores its parts as checkpoints,
// and the last to finish joins them and writes the record. Checkpoints also let a single run carry on within a large input.

const checkpointsDir = "checkpoints"

// ErrPending is what [Task.Join] and then Process return when another shard will complete the input.
var ErrPending = errors.New("other shards have parts of it left")

func (p *Plan) divided() bool { return p.job.Divides && len(p.shares) > len(p.list.Inputs) }

// workOf returns the places of the inputs that a shard works on, and its piece of each. The first shards each own one input.
func (p *Plan) workOf(shard int) (places []int, piece Shard) {
	if !p.divided() {
		return p.shares[shard-1], whole
	}
	inputs := len(p.list.Inputs)
	owner := (shard - 1) % inputs
	return p.shares[owner], Shard{(shard-1)/inputs + 1, (len(p.shares) - owner + inputs - 1) / inputs}
}

// Piece returns which of the shards that work on this input it is.
func (t *Task) Piece() Shard {
	_, piece := t.run.workOf(t.run.opts.Shard.Index)
	return piece
}

// signature tells sources apart without reading them, and is the same on every machine.
func signature(sources []fingerprint) string {
	var text []byte
	for _, f := range sources {
		text = fmt.Appendln(text, f.Size, f.Modified, f.Sample)
	}
	return digest(text)
}

func (t *Task) checkpoints() string {
	return t.run.out.state(checkpointsDir + "/" + digest([]byte(t.Name)))
}

// checkpointPrefix starts the names of those that are of these settings and sources.
func (t *Task) checkpointPrefix() string {
	return digestAll([]string{t.run.manifest.ResultKey, t.signature}) + "-"
}

func (t *Task) checkpointPath(name string) string {
	return filepath.Join(t.checkpoints(), t.checkpointPrefix()+name)
}

// Checkpoint has write make a part of the input's work, unless that is stored already. It stays until the input is done.
func (t *Task) Checkpoint(name string, write func(io.Writer) error) error {
	path := t.checkpointPath(name)
	if exists(path) {
		return nil
	}
	eachEntry(t.checkpoints(), func(e fs.DirEntry) bool {
		if !strings.HasPrefix(e.Name(), t.checkpointPrefix()) {
			_ = os.Remove(filepath.Join(t.checkpoints(), e.Name())) // or it goes with the rest
		}
		return true
	})
	f, err := os.Create(t.run.space.tempName())
	if err != nil {
		return writeError("a checkpoint", err)
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }() // if it did not get its name
	buffered := bufio.NewWriterSize(f, 1<<20)
	if err := write(buffered); err != nil {
		return err
	}
	// Unlike an output, a checkpoint has no fingerprint that would show what a power cut has spoilt.
	if err = cmp.Or(buffered.Flush(), f.Sync(), f.Close(), os.MkdirAll(t.checkpoints(), 0o777)); err == nil {
		err = rename(f.Name(), path)
	}
	if err != nil {
		return writeError("a checkpoint", err)
	}
	return nil
}

// Join returns ErrPending unless all those checkpoints are stored, and no other shard is joining them.
func (t *Task) Join(names []string) error {
	missing := func() bool {
		return slices.ContainsFunc(names, func(name string) bool { return !exists(t.checkpointPath(name)) })
	}
	if missing() {
		return ErrPending
	}
	if t.Piece() != whole {
		t.joining = flock.New(t.run.out.state("lock-join-"+digest([]byte(t.Name))), flock.SetFlag(os.O_RDWR|os.O_CREATE), flock.SetPermissions(0o666))
		if held, err := t.joining.TryLock(); !held && err == nil || missing() {
			return ErrPending
		}
	}
	return nil
}

// ReadCheckpoint gives one to read. If that finds it damaged, it is dropped, so that the next run makes it again.
func (t *Task) ReadCheckpoint(name string, read func(io.Reader) (damage error)) error {
	f, err := os.Open(t.checkpointPath(name))
	if errors.Is(err, fs.ErrNotExist) && t.Piece() != whole { // where locks do not work, another shard has joined them meanwhile
		return ErrPending
	} else if err != nil {
		return err
	}
	damage := read(bufio.NewReaderSize(f, 1<<20))
	if err := f.Close(); damage == nil {
		return err
	}
	return errors.Join(fmt.Errorf("a checkpoint is damaged (%w); run the command again", damage), remove(f.Name()))
}

// finishJoining drops the checkpoints of an input that is done, and lets other shards at it again.
func (t *Task) finishJoining(done bool) {
	if done && t.run.job.Divides {
		_ = os.RemoveAll(t.checkpoints()) // they only take room
	}
	if t.joining != nil {
		_ = t.joining.Close()
	}
}
