// Package signals reads 1-D signals from CSV, WAV and NPY files.
package signals

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/orientpipe/orientpipe/imageio"
)

// Set is the signals of one file: the columns of a table, the channels of a WAV, or the rows of an array.
// Each is a series of evenly spaced samples. It is safe for concurrent use.
type Set struct {
	Count int
	// Clock is nil unless the file has a time column or a sample rate.
	Clock *Clock
	// Notes say what in the file was passed over.
	Notes []string

	// A table's signals are in columns. The others have one length, and stay in the file until they are read.
	columns []column
	length  int
	read    func(signal, first int, dst []float64) error
	file    io.Closer
}

// column is a table's signal or time axis. Its name is its heading, if it has one.
type column struct {
	name    string
	samples []float64
}

// Name returns a signal's heading, if it has one.
func (s *Set) Name(signal int) string {
	if s.read != nil {
		return ""
	}
	return s.columns[signal].name
}

// Len returns a signal's number of samples.
func (s *Set) Len(signal int) int {
	if s.read != nil {
		return s.length
	}
	return len(s.columns[signal].samples)
}

// Read returns the samples [first, end) of a signal.
func (s *Set) Read(signal, first, end int) ([]float64, error) {
	if s.read == nil {
		return slices.Clone(s.columns[signal].samples[first:end]), nil
	}
	samples := make([]float64, end-first)
	return samples, s.read(signal, first, samples)
}

// Close frees the file.
func (s *Set) Close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
}

// Clock turns positions in samples into times, in the file's own unit.
type Clock struct {
	// Label names the axis, and Step is the mean time between samples.
	Label string
	Step  float64
	start float64
	// stamps are kept only if they wander from start + i·Step.
	stamps []float64
}

// Time returns the time at a position in samples.
func (c *Clock) Time(position float64) float64 {
	if c.stamps == nil {
		return c.start + position*c.Step
	}
	i := min(max(int(position), 0), len(c.stamps)-2)
	return c.stamps[i] + (position-float64(i))*(c.stamps[i+1]-c.stamps[i])
}

type format int

const (
	unknown format = iota
	table
	wave
	array
)

// A table is read whole. This is the largest, and the memory that it takes for each of its bytes.
const maxTableBytes, bytesPerTableByte = 256 << 20, 4

// sniff tells the format from the file's first bytes, and returns its size.
func sniff(path string) (format, int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return unknown, 0, err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return unknown, 0, err
	}
	head, err := io.ReadAll(io.LimitReader(f, 512))
	if err != nil {
		return unknown, 0, err
	}
	wide := bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
	switch {
	case bytes.HasPrefix(head, []byte("\x93NUMPY")):
		return array, info.Size(), nil
	case len(head) >= 12 && string(head[8:12]) == "WAVE":
		return wave, info.Size(), nil
	case wide || !bytes.Contains(head, []byte{0}):
		return table, info.Size(), nil
	}
	return unknown, info.Size(), nil
}

// IsSignal reports whether a file in a folder holds signals, by its extension or its content.
// A .txt or .dat file counts only if it reads as a table, since a README would not.
func IsSignal(path string) bool {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv", ".wav", ".npy":
		return true
	case ".txt", ".dat":
		return looksLikeTable(path)
	}
	kind, _, _ := sniff(path)
	return kind == wave || kind == array
}

// Memory returns about how many bytes an open file holds.
func Memory(path string) int64 {
	if kind, size, _ := sniff(path); kind == table && size <= maxTableBytes {
		return bytesPerTableByte * size
	}
	return 0
}

// Open finds a file's signals. Its format is told from its content. Close the set after use.
func Open(path string) (*Set, error) {
	kind, size, err := sniff(path)
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, errors.New("the file is empty")
	case kind == unknown:
		return nil, errors.New("this is not a CSV, WAV or NPY file (save a spreadsheet as CSV, and text as UTF-8)")
	case kind == array:
		return openArray(path)
	case kind == table && size > maxTableBytes:
		return nil, fmt.Errorf("the file has %s, and the limit for a table is %s: split it, or save it as NPY or WAV",
			humanize.IBytes(uint64(size)), humanize.IBytes(maxTableBytes))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	open := parseTable
	if kind == wave {
		open = openWave
	}
	set, err := open(io.NewSectionReader(f, 0, size))
	if err != nil {
		_ = f.Close() // it was only read
		return nil, err
	}
	set.file = f
	return set, nil
}

func openArray(path string) (*Set, error) {
	a, err := imageio.OpenArray(path)
	if err != nil {
		return nil, err
	}
	// Axes of length 1 say nothing: a column vector is one signal too.
	axes := slices.DeleteFunc(slices.Clone(a.Shape), func(n int) bool { return n == 1 })
	if a.Len() == 0 || len(axes) > 2 {
		_ = a.Close() // it was only read
		return nil, fmt.Errorf("the array's shape is %v, and signals need one axis, or two with a signal in each row", a.Shape)
	}
	length := 1
	if len(axes) > 0 {
		length = axes[len(axes)-1]
	}
	read := func(signal, first int, dst []float64) error { return a.Read(signal*length+first, dst) }
	return &Set{Count: a.Len() / length, length: length, read: read, file: a}, nil
}

func finite(v float64) bool { return !math.IsNaN(v - v) }
