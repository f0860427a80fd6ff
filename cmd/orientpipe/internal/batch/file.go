package batch

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// File is an output being written. It gets its name only when the step that made it has succeeded,
// and a failed write fails that step even if the error is dropped. It does not buffer.
type File struct {
	name, suffix, temp string
	f                  *os.File

	mu        sync.Mutex
	err       error
	closed    bool
	discarded bool
	sums      blockSums
	// end is where Write goes on.
	end        int64
	incomplete bool
	// written is set when the step's files are closed.
	written fingerprint
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.WriteAt(p, f.end)
	f.end += int64(n)
	return n, err
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.f.WriteAt(p, offset)
	f.sums.note(p[:n], offset)
	return n, f.note(err)
}

// Close frees the file's descriptor early, which matters for an input with many outputs. It is optional.
func (f *File) Close() error {
	if !f.closed {
		f.closed = true
		_ = f.note(f.f.Close())
	}
	return f.err
}

// Discard drops the file, such as that of a page which failed halfway.
func (f *File) Discard() {
	_ = f.Close()
	if f.temp != "" {
		_ = os.Remove(f.temp) // or it goes with the workspace
	}
	f.discarded = true
}

// MarkIncomplete says that the file lacks a page that failed, so that it must not replace one that has it.
func (f *File) MarkIncomplete() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.incomplete = true
}

func (f *File) takeFingerprint() error {
	var err error
	if f.written, err = quickFingerprint(f.temp); err != nil {
		return writeError(f.name, err)
	}
	f.written.Mark, f.written.Content = "", f.sums.total(context.Background(), f.temp, f.written.Size)
	return nil
}

func (f *File) note(err error) error {
	if err == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil {
		f.err = writeError(f.name, err)
	}
	return f.err
}

func writeError(name string, err error) error {
	return fmt.Errorf("cannot write %s: %w", name, fault.WithoutPath(err))
}

// staging is the files of one step, which appear together.
type staging struct {
	space *workspace
	mu    sync.Mutex
	files []*File
	err   error
}

func (s *staging) create(name, suffix string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file := &File{name: name, suffix: suffix, temp: s.space.tempName()}
	var err error
	if file.f, err = os.OpenFile(file.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		s.err = writeError(name, err)
		return nil, s.err
	}
	s.files = append(s.files, file)
	return file, nil
}

// fill creates a file through create, has write fill it, and closes it. If write fails, the file is dropped.
func fill(create func(string) (*File, error), name string, write func(io.Writer) error) error {
	f, err := create(name)
	if err != nil {
		return err
	}
	if err := write(f); err != nil {
		f.Discard()
		return err
	}
	return f.Close()
}

// close returns the files that were not discarded, and the first failure to write any.
func (s *staging) close() ([]*File, error) {
	var kept []*File
	err := s.err
	for _, f := range s.files {
		if closing := f.Close(); err == nil {
			err = closing
		}
		if !f.discarded && err == nil {
			kept, err = append(kept, f), f.takeFingerprint()
		}
	}
	return kept, err
}

func (s *staging) discard() {
	for _, f := range s.files {
		f.Discard()
	}
}

// publish gives files their names. Each replaces the one before it in a single step.
func (s *staging) publish(files []*File) error {
	for _, f := range files {
		if err := rename(f.temp, s.space.path(f.name)); err != nil {
			return writeError(f.name, err)
		}
		f.temp = ""
	}
	return nil
}
