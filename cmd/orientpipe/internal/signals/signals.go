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
type Set struct {
	Signals []Signal
	// Clock is nil unless the file has a time column or a sample rate.
	Clock *Clock
	// Notes say what in the file was passed over.
	Notes []string
}

// Signal is one series of evenly spaced samples.
type Signal struct {
	// Name is the column's heading, if it has one.
	Name    string
	Samples []float64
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

// The largest files that are read. Text takes far more memory than its numbers.
const (
	maxTableBytes = 256 << 20
	maxWaveBytes  = 1 << 30
)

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

// Read reads a file's signals. Its format is told from its content.
func Read(path string) (*Set, error) {
	kind, size, err := sniff(path)
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, errors.New("the file is empty")
	case kind == unknown:
		return nil, errors.New("this is not a CSV, WAV or NPY file (save a spreadsheet as CSV, and text as UTF-8)")
	case kind == array:
		return readArray(path)
	}
	parse, limit := parseTable, int64(maxTableBytes)
	if kind == wave {
		parse, limit = parseWave, maxWaveBytes
	}
	if size > limit {
		return nil, fmt.Errorf("the file has %s, and the limit for its format is %s: split it, or save it as NPY",
			humanize.IBytes(uint64(size)), humanize.IBytes(uint64(limit)))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(data)
}

func readArray(path string) (*Set, error) {
	shape, values, err := imageio.ReadArray(path)
	if err != nil {
		return nil, err
	}
	// Axes of length 1 say nothing: a column vector is one signal too.
	axes := slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	if len(values) == 0 || len(axes) > 2 {
		return nil, fmt.Errorf("the array's shape is %v, and signals need one axis, or two with a signal in each row", shape)
	}
	length := 1
	if len(axes) > 0 {
		length = axes[len(axes)-1]
	}
	set := &Set{}
	for row := range slices.Chunk(values, length) {
		set.Signals = append(set.Signals, Signal{Samples: row})
	}
	return set, nil
}

func finite(v float64) bool { return !math.IsNaN(v - v) }
