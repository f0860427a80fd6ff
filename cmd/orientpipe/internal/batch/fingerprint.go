package batch

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// fingerprint tells whether a file is the one that was seen before. The zero value stands for no file.
type fingerprint struct {
	Size int64 `json:"size"`
	// Modified and Mark catch every write without a read, but also a copy or a chmod.
	Modified int64  `json:"modified,omitempty"`
	Mark     string `json:"mark,omitempty"`
	// Sample is a checksum of the start, middle and end, which backs the times up where the clock is coarse.
	Sample uint64 `json:"sample,omitempty"`
	// Content is a checksum of the whole, or 0 if that was not read. It settles what the times cannot.
	Content uint64 `json:"content,omitempty"`
}

// untouched reports whether two fingerprints are of the very same file, with no write between them.
func (f fingerprint) untouched(since fingerprint) bool {
	f.Content, since.Content = 0, 0
	return f == since
}

// mayEqual reports whether the content can be the same, as far as both fingerprints tell.
func (f fingerprint) mayEqual(other fingerprint) bool {
	return f.Size == other.Size && f.Sample == other.Sample && (f.Content == other.Content || f.Content == 0 || other.Content == 0)
}

const sampleSize = 16 << 10

var readBuffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

func openRegular(path string) (*os.File, error) {
	// Opening a pipe or a device can block or have effects.
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file; save it to disk first")
	}
	return os.Open(path)
}

// quickFingerprint returns all but the Content.
func quickFingerprint(path string) (fingerprint, error) {
	f, err := openRegular(path)
	if err != nil {
		return fingerprint{}, fault.WithoutPath(err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return fingerprint{}, fault.WithoutPath(err)
	}
	mark, err := changeMark(f)
	if err != nil {
		return fingerprint{}, err
	}
	buffer := readBuffers.Get().(*[blockSize]byte)
	defer readBuffers.Put(buffer)
	sample := xxhash.New()
	for at, step := int64(0), max(sampleSize, (info.Size()-sampleSize+1)/2); at < info.Size(); at += step {
		n, err := f.ReadAt(buffer[:sampleSize], at)
		if err != nil && err != io.EOF {
			return fingerprint{}, fault.WithoutPath(err)
		}
		_, _ = sample.Write(buffer[:n]) // it cannot fail
	}
	return fingerprint{Size: info.Size(), Modified: info.ModTime().UnixNano(), Mark: mark, Sample: sample.Sum64()}, nil
}

// isBlank reports whether a file is empty or starts with zeros, as a power cut leaves it and no output does.
func isBlank(path string) bool {
	f, err := openRegular(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	var start [8]byte
	_, err = f.ReadAt(start[:], 0)
	return (err == nil || errors.Is(err, io.EOF)) && start == [8]byte{}
}
