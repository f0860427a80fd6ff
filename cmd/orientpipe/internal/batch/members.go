package batch

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// An input may be a folder, as a Zarr is. It then has one fingerprint for all its files.

func (j Job) members(folder string) []string {
	if j.Members == nil {
		return nil
	}
	return j.Members(folder)
}

// member is a file within an input.
type member struct {
	name string
	os.FileInfo
}

// memberFiles lists the files that are or lie in a folder's members, in order, but for those in the output folder.
func memberFiles(folder string, names []string, out string) (files []member) {
	seen := map[string]bool{resolved(out): true}
	var add func(name string)
	add = func(name string) {
		path := filepath.Join(folder, name)
		info, err := os.Stat(path)
		switch {
		case err != nil || filepath.Base(name) == ".DS_Store": // the reader tells what it misses
		case info.Mode().IsRegular():
			files = append(files, member{filepath.ToSlash(name), info})
		case info.IsDir() && !seen[resolved(path)]:
			seen[resolved(path)] = true
			entries, _ := os.ReadDir(path)
			for _, e := range entries {
				add(filepath.Join(name, e.Name()))
			}
		}
	}
	for _, name := range names {
		add(name)
	}
	return files
}

func totalOf(files []member) (size, modified int64) {
	for _, f := range files {
		size, modified = size+f.Size(), max(modified, f.ModTime().UnixNano())
	}
	return size, modified
}

// filesOf returns the files of an input that is a folder, or nil.
func (p *Plan) filesOf(path string) []member {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return nil
	}
	return memberFiles(path, p.job.members(path), string(p.out))
}

// fingerprint is quickFingerprint for a source, which may be a folder. Three of its files give the Sample.
func (p *Plan) fingerprint(path string) (all fingerprint, err error) {
	files := p.filesOf(path)
	if files == nil {
		return quickFingerprint(path)
	}
	all.Size, all.Modified = totalOf(files)
	marks, samples := xxhash.New(), xxhash.New()
	for i, f := range files {
		var one fingerprint
		if slices.Contains([]int{0, len(files) / 2, len(files) - 1}, i) {
			one, err = quickFingerprint(filepath.Join(path, f.name))
		} else {
			one.Mark, err = markOf(filepath.Join(path, f.name))
		}
		if err != nil {
			return all, fmt.Errorf("%s: %w", f.name, fault.WithoutPath(err))
		}
		fmt.Fprintln(marks, one.Mark, f.ModTime().UnixNano())
		fmt.Fprintln(samples, f.name, f.Size(), one.Sample)
	}
	all.Mark, all.Sample = fmt.Sprint(marks.Sum64()), samples.Sum64()
	return all, nil
}

func markOf(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	return changeMark(f)
}

// checksum returns the Content of a source, which may be a folder.
func (p *Plan) checksum(ctx context.Context, path string, size int64) uint64 {
	files := p.filesOf(path)
	if files == nil {
		return checksum(ctx, path, size)
	}
	var all []byte
	for _, f := range files {
		sum := checksum(ctx, filepath.Join(path, f.name), f.Size())
		if sum == 0 {
			return 0
		}
		all = binary.LittleEndian.AppendUint64(all, sum)
	}
	return xxhash.Sum64(all)
}

// isInput reports whether path is a file, or a folder that is one input.
func (p *Plan) isInput(path string) bool { return isFile(path) || p.job.members(path) != nil }
