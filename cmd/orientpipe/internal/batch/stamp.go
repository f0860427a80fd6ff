package batch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"github.com/orientpipe/orientpipe/internal/fault"
)

const sampleSize = 16 << 10

var samples = sync.Pool{New: func() any { return new([sampleSize]byte) }}

// stamp returns a text that changes when the file does, without reading all of it. Its times catch
// every write, and a checksum of its start, middle and end backs them up where the clock is coarse.
func stamp(path string) (string, error) {
	// Opening a pipe or a device can block or have effects.
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("not a regular file; save it to disk first")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return "", err
	}
	mark, err := changeMark(f)
	if err != nil {
		return "", err
	}
	buf := samples.Get().(*[sampleSize]byte)
	defer samples.Put(buf)
	var sum uint32
	step := max(sampleSize, (info.Size()-sampleSize+1)/2)
	for at := int64(0); at < info.Size(); at += step {
		n, err := f.ReadAt(buf[:], at)
		if err != nil && err != io.EOF {
			return "", err
		}
		sum = crc32.Update(sum, crc32.IEEETable, buf[:n])
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), sum, " ", mark), nil
}

// sources returns a digest of the state of an input and of the files that it depends on.
// It fails only if the input cannot be read: a missing mask is for the command to explain.
func (j Job) sources(in Input) (string, error) {
	state, err := stamp(in.Path)
	if err != nil {
		return "", fault.WithoutPath(err)
	}
	if j.Depends != nil {
		for _, path := range j.Depends(in) {
			s, _ := stamp(path)
			state += "\n" + s
		}
	}
	return digest([]byte(state)), nil
}
