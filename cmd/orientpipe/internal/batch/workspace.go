package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/orientpipe/orientpipe/internal/fault"
)

const tempPrefix = "tmp-"

// workspace is one process's hold on an output folder: a folder of temporary files that is its own,
// so that it can clear what a killed predecessor left without disturbing other shards.
type workspace struct {
	folder
	temp  string
	lock  *os.File
	files atomic.Int64
}

func (f folder) open(shard Shard) (*workspace, error) {
	w := &workspace{folder: f, temp: f.state(tempPrefix + shard.label())}
	err := os.MkdirAll(f.state(recordsDir), 0o777)
	if err == nil {
		w.lock, err = os.OpenFile(f.state("lock-"+shard.label()), os.O_RDWR|os.O_CREATE, 0o666)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", f, fault.WithoutPath(err))
	}
	if heldElsewhere(w.lock) {
		_ = w.lock.Close()
		return nil, fmt.Errorf("another orientpipe is doing the same work in %s; wait for it, or split the work with --shard", f)
	}
	if err := errors.Join(os.RemoveAll(w.temp), os.Mkdir(w.temp, 0o777)); err != nil {
		w.close()
		return nil, fmt.Errorf("cannot write to %s: %w", f, fault.WithoutPath(err))
	}
	return w, nil
}

func (w *workspace) close() {
	_ = os.RemoveAll(w.temp) // or the next run will
	_ = w.lock.Close()
}

// sweep removes the temporary files of other shards that are no longer running.
func (w *workspace) sweep() {
	eachEntry(w.state(""), func(e fs.DirEntry) bool {
		if label, ok := strings.CutPrefix(e.Name(), tempPrefix); ok && w.state(e.Name()) != w.temp {
			if lock, err := os.OpenFile(w.state("lock-"+label), os.O_RDWR, 0); err == nil {
				if !heldElsewhere(lock) {
					_ = os.RemoveAll(w.state(e.Name()))
				}
				_ = lock.Close()
			}
		}
		return true
	})
}

func (w *workspace) tempName() string {
	return filepath.Join(w.temp, fmt.Sprintf("%d-%d", os.Getpid(), w.files.Add(1)))
}

// writeFile makes path appear whole or not at all. Nothing is synced to the disk, which would cost
// more than a small image does; what a power cut leaves short fails its check and is redone.
func (w *workspace) writeFile(path string, data []byte) error {
	temp := w.tempName()
	err := os.WriteFile(temp, data, 0o666)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return fmt.Errorf("cannot write to %s: %w", w.folder, fault.WithoutPath(err))
	}
	return nil
}

func (w *workspace) writeJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.writeFile(path, append(data, '\n'))
}

// remove deletes a file that need not exist.
func remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
