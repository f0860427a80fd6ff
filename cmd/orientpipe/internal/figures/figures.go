// Package figures repeats the experiments of the two papers, and sets their claims beside our measurements.
//
// To add a figure, write a function that fills a Sheet, and name it in its paper's list.
package figures

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// Figure is one experiment.
type Figure struct {
	// Name is the paper's short name, a hyphen, and the figure's number or subject, as in cbp-4.
	Name  string
	Title string
	// Method says in a sentence or two what is computed and drawn.
	Method string
	// Make must give the same result for any number of workers.
	Make func(ctx context.Context, s *Sheet) error
}

// Paper is a source of figures.
type Paper struct {
	// Name starts the names of its figures.
	Name     string
	Citation string
	Figures  []Figure
}

// Papers lists every figure, in the order of the report.
func Papers() []Paper {
	return []Paper{decodingPaper(), cbpPaper()}
}

// choose returns the names of the figures that names ask for. A paper's name stands for all of its own, and no name for all.
func choose(names []string) (chosen []string, err error) {
	var known []string
	for _, p := range Papers() {
		known = append(known, p.Name)
		for _, f := range p.Figures {
			if known = append(known, f.Name); len(names) == 0 || slices.Contains(names, p.Name) || slices.Contains(names, f.Name) {
				chosen = append(chosen, f.Name)
			}
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, batch.Usagef("unknown figure %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// Claim is a statement of a paper, and what we found.
type Claim struct {
	Paper, Measured string
	Holds           bool
}

// isOurs tells the claims that no paper makes, which say so in their first words.
func (c Claim) isOurs() bool {
	return strings.HasPrefix(c.Paper, "Ours:") || strings.HasPrefix(c.Paper, "Not in the paper:")
}

// Sheet collects what one figure makes. Its methods keep their first error, which fails the figure.
type Sheet struct {
	// Pool is shared by all figures.
	Pool *schedule.Pool

	name   string
	trials int
	shared *sync.Map
	files  []file
	claims []Claim
	err    error
}

type file struct {
	name string
	data []byte
}

// Trials returns the number of random trials that the user asked for, or else usual.
func (s *Sheet) Trials(usual int) int {
	if s.trials > 0 {
		return s.trials
	}
	return usual
}

// Plot saves a plot as NAME+suffix in PNG and SVG, and shows it in the report.
// The suffix is empty for a figure's main plot, and like "-errors" for another.
func (s *Sheet) Plot(suffix string, f diagram.Figure) {
	s.add(suffix+".png", f.WritePNG)
	s.add(suffix+".svg", f.WriteSVG)
}

// Table saves numbers as NAME+suffix in CSV. The header's names are separated by commas.
func (s *Sheet) Table(suffix, header string, fill func(table *batch.CSV)) {
	s.add(suffix+".csv", func(w io.Writer) error {
		table := batch.NewCSV(w, strings.Split(header, ",")...)
		fill(table)
		return table.Flush()
	})
}

func (s *Sheet) add(suffix string, write func(io.Writer) error) {
	var b bytes.Buffer
	if err := write(&b); err != nil && s.err == nil {
		s.err = err
	}
	s.files = append(s.files, file{s.name + suffix, b.Bytes()})
}

// Claim records what the paper says, whether that holds here, and the measurement, formatted as by fmt.Sprintf.
func (s *Sheet) Claim(paper string, holds bool, measured string, args ...any) {
	s.claims = append(s.claims, Claim{Paper: paper, Measured: fmt.Sprintf(measured, args...), Holds: holds})
}

// Shared runs an experiment once for all the figures that ask for it by the same key.
func Shared[T any](s *Sheet, key string, experiment func() (T, error)) (T, error) {
	once, _ := s.shared.LoadOrStore(key, sync.OnceValues(experiment))
	return once.(func() (T, error))()
}

// Parallel returns compute(0) to compute(n-1), worked out on the pool. compute must not itself use the pool.
func Parallel[T any](ctx context.Context, s *Sheet, n int, compute func(i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	err := schedule.Ordered(ctx, s.Pool, schedule.Parts{Count: n},
		func(_ context.Context, i int) (T, error) { return compute(i) },
		func(i int, result T) error {
			results[i] = result
			return nil
		})
	return results, err
}

// evenly returns count numbers from low to high.
func evenly(count int, low, high float64) []float64 {
	return floats.Span(make([]float64, count), low, high)
}
