package batch

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

// retry repeats a change to a file for about two seconds while another program holds that open.
// On Windows, virus scanners and the search index do so with every new file.
func retry(change func() error, isBusy func(error) bool) error {
	err := change()
	for wait := time.Millisecond; wait <= 1024*time.Millisecond && isBusy(err); wait *= 2 {
		time.Sleep(wait)
		err = change()
	}
	return err
}

func rename(from, to string) error { return retry(func() error { return os.Rename(from, to) }, busy) }

// remove deletes a file that need not exist.
func remove(path string) error {
	if err := retry(func() error { return os.Remove(path) }, busy); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
