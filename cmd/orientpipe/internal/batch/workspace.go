package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/orientpipe/orientpipe/internal/fault"
)

const (
	tempPrefix    = "tmp-"
	runLockPrefix = "lock-run-"
	// abandonedAfter is how long temporary files are left alone if their process is on another machine.
	abandonedAfter = 24 * time.Hour
)

// workspace is one process's hold on an output folder: its locks, and a folder of temporary files that is its own.
type workspace struct {
	folder
	temp  string
	locks []*flock.Flock
	files atomic.Int64
}

// open admits the shards of one run, which has a name, and each of them once.
func (f folder) open(run string, shard Shard) (*workspace, error) {
	w := &workspace{folder: f}
	err := os.MkdirAll(f.state(recordsDir), 0o777)
	if err == nil {
		w.temp, err = w.makeTemp()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w", f, fault.WithoutPath(err))
	}
	if !w.lock("lock-"+shard.label(), (*flock.Flock).TryLock) || !w.lock(runLockPrefix+run, (*flock.Flock).TryRLock) || !w.sweep(run) {
		w.close()
		return nil, fmt.Errorf("another orientpipe is at work in %s; wait for it, or split one command with --shard", f)
	}
	return w, nil
}

// lock reports whether the way is clear, which it always is on a file system without locks.
func (w *workspace) lock(name string, try func(*flock.Flock) (bool, error)) bool {
	lock := flock.New(w.state(name), flock.SetFlag(os.O_RDWR|os.O_CREATE), flock.SetPermissions(0o666))
	w.locks = append(w.locks, lock)
	held, err := try(lock)
	return held || err != nil
}

func (w *workspace) close() {
	_ = os.RemoveAll(w.temp) // or a later run will
	for _, lock := range w.locks {
		_ = lock.Close()
	}
}

// hostPrefix starts the names of this machine's temporary folders. A process number follows.
func hostPrefix() string {
	host, _ := os.Hostname() // machines without a name share one
	return tempPrefix + digest([]byte(host))[:8] + "-"
}

func (w *workspace) makeTemp() (string, error) {
	// Unlike os.MkdirTemp's, this folder can be cleared by the others who share the output folder.
	path := w.state(fmt.Sprint(hostPrefix(), os.Getpid(), "-", time.Now().UnixNano()))
	return path, os.Mkdir(path, 0o777)
}

// sweep clears what ended runs have left, and reports whether no other run is active.
func (w *workspace) sweep(run string) bool {
	alone, local := true, hostPrefix()
	eachEntry(w.state(""), func(e fs.DirEntry) bool {
		switch name := e.Name(); {
		case strings.HasPrefix(name, runLockPrefix) && name != runLockPrefix+run:
			if alone = w.lock(name, tryPatiently); alone {
				_ = w.locks[len(w.locks)-1].Close()
				_ = os.Remove(w.state(name))
			}
		case strings.HasPrefix(name, tempPrefix) && w.abandoned(name, local):
			_ = os.RemoveAll(w.state(name))
		}
		return alone
	})
	return alone
}

// tryPatiently outwaits the other shards of this run, which try the same lock for an instant.
func tryPatiently(lock *flock.Flock) (bool, error) {
	const patience, interval = time.Second, 5 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	held, err := lock.TryLockContext(ctx, interval)
	if ctx.Err() != nil {
		return held, nil
	}
	return held, err
}

// abandoned does not go by locks, which many clusters' file systems lack or keep to one machine.
func (w *workspace) abandoned(temp, local string) bool {
	rest, isLocal := strings.CutPrefix(temp, local)
	digits, _, _ := strings.Cut(rest, "-")
	if pid, err := strconv.Atoi(digits); isLocal && err == nil && !running(pid) {
		return true
	}
	stale := func(info fs.FileInfo, err error) bool {
		return err == nil && time.Since(info.ModTime()) > abandonedAfter
	}
	all := stale(os.Stat(w.state(temp)))
	eachEntry(w.state(temp), func(e fs.DirEntry) bool {
		all = all && stale(e.Info())
		return all
	})
	return all
}

func (w *workspace) tempName() string { return filepath.Join(w.temp, fmt.Sprint(w.files.Add(1))) }

// writeFile makes path appear whole or not at all, and leaves an equal file alone. Nothing is synced to the disk,
// which would cost more than a small image does; what a power cut spoils fails its check and is redone.
func (w *workspace) writeFile(path string, data []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	temp := w.tempName()
	err := os.WriteFile(temp, data, 0o666)
	if err == nil {
		err = rename(temp, path)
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
