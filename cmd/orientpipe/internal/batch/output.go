package batch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
)

// output is the proof that we wrote a file. No file without one is removed or replaced.
type output struct {
	// Suffix follows the input's name. For a file of the whole run, it is all of the name.
	Suffix string `json:"suffix"`
	fingerprint
	// Replaces is the file of ours that was there before, which a run that is killed may leave in place.
	Replaces *fingerprint `json:"replaces,omitempty"`
	// Earlier says that the latest run did not make it again.
	Earlier bool `json:"earlier,omitempty"`
	// Incomplete says that it lacks a page that failed.
	Incomplete bool `json:"incomplete,omitempty"`
}

type outputs []output

func (all outputs) find(suffix string) *output {
	if i := slices.IndexFunc(all, func(o output) bool { return o.Suffix == suffix }); i >= 0 {
		return &all[i]
	}
	return nil
}

// condition is what has become of an output.
type condition int

const (
	intact condition = iota
	missing
	// spoilt is ours, but damaged or out of date.
	spoilt
	// changed has other bytes, which may be the user's work.
	changed
)

func (o *output) condition(path string) condition {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return missing
	case err != nil || !info.Mode().IsRegular():
		return changed
	}
	now, err := quickFingerprint(path)
	switch {
	case err != nil:
		return changed
	case isBlank(path) && o.Size > 0:
		return spoilt
	case o.isAt(path, now):
		return intact
	// An edit would have moved the date.
	case now.Modified == o.Modified && now.Size == o.Size, o.Replaces != nil && now.mayEqual(*o.Replaces) && now.Modified == o.Replaces.Modified:
		return spoilt
	}
	return changed
}

// isAt reports whether the file at path, whose quick fingerprint is now, is the output that f was taken of.
func (f fingerprint) isAt(path string, now fingerprint) bool {
	if f.Content == 0 { // format 1 kept only the size
		return now.Size == f.Size
	}
	return now.mayEqual(f) && (now.Modified == f.Modified || checksum(context.Background(), path, f.Size) == f.Content)
}

// placing is how a new file may get its name.
type placing struct {
	// force replaces a file that was ours and has been changed, and if lost, one that may have been ours.
	force bool
	// lost says that the proofs are gone, and used that the folder has been an output folder before.
	lost, used bool
}

var (
	errInTheWay = errors.New("a file of that name is in the way; move it, or choose another folder with -o")
	errChanged  = errors.New("it has been changed since orientpipe wrote it; move it, or replace it with --force")
	errUnproven = errors.New("a file of that name is there, and the record of who wrote it is lost; move it, or replace it with --force")
)

// check returns an error unless fresh may replace what is at path, of which old is the proof or nil.
// If the user has edited the very same output, it says to keep that instead.
func (p placing) check(path string, fresh *File, old *output) (keep bool, err error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return false, errInTheWay
	case old != nil && old.condition(path) != changed, p.force && (old != nil || p.lost), p.used && isBlank(path):
		return false, nil
	}
	// Nothing is lost with a file that is the new one, or the start of one of ours.
	if size := info.Size(); size == fresh.written.Size || size < fresh.written.Size && (old != nil || p.lost) {
		if sum := checksum(context.Background(), path, size); sum != 0 && sum == checksum(context.Background(), fresh.temp, size) {
			return false, nil
		}
	}
	switch {
	case old != nil && old.Content == fresh.written.Content:
		return true, nil
	case old != nil:
		return false, errChanged
	case p.lost:
		return false, errUnproven
	}
	return false, errInTheWay
}

// proof returns the entry for a new file, which is about to replace whatever is at path.
func proof(suffix, path string, fresh *File) output {
	o := output{Suffix: suffix, fingerprint: fresh.written, Incomplete: fresh.incomplete}
	if there, err := quickFingerprint(path); err == nil {
		there.Mark = ""
		o.Replaces = &there
	}
	return o
}
