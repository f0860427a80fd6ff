package figures

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

// Command describes `figures` to the batch runner. Each figure is one of its inputs.
var Command = batch.Command{Name: "figures", InputNoun: "figure", Files: []string{claimsFile}, ReportFiles: []string{batch.ReportFile}, Finish: finish}

// settings is stored in run.json.
type settings struct {
	// Figures are all those in the folder.
	Figures []string `json:"figures"`
	// Trials is the number of random trials, or 0 for each figure's usual one.
	Trials int `json:"trials,omitempty"`
	// EarlierTrials are those of the figures that this run did not name.
	EarlierTrials map[string]int `json:"earlier_trials,omitempty"`
}

func (s settings) trials(figure string) int {
	if trials, isEarlier := s.EarlierTrials[figure]; isEarlier {
		return trials
	}
	return s.Trials
}

// result is the stored record of one figure.
type result struct {
	Claims []Claim
	// Suffixes are those of its files, in the order that the report shows them.
	Suffixes []string
}

// NewJob returns the work for the named figures or papers, of which none means all, and its inputs.
// Figures that the folder out already has stay among them, with the trials that they had.
func NewJob(names []string, trials int, out string) (job batch.Job, inputs []string, err error) {
	named, err := choose(names)
	if err != nil {
		return job, nil, err
	}
	var earlier settings
	batch.EarlierSettings(out, Command, &earlier)
	s, byName := settings{Trials: trials, EarlierTrials: map[string]int{}}, map[string]Figure{}
	for _, p := range Papers() {
		for _, f := range p.Figures {
			switch {
			case slices.Contains(named, f.Name):
			case slices.Contains(earlier.Figures, f.Name):
				s.EarlierTrials[f.Name] = earlier.trials(f.Name)
			default:
				continue
			}
			s.Figures, byName[f.Name] = append(s.Figures, f.Name), f
		}
	}
	shared := map[int]*sync.Map{}
	for _, name := range s.Figures {
		shared[s.trials(name)] = new(sync.Map)
	}
	return batch.Job{
		Settings: s, ResultSettings: struct{}{}, Computed: func(name string) string { return strconv.Itoa(s.trials(name)) },
		Process: func(ctx context.Context, task *batch.Task) (any, error) {
			sheet := &Sheet{Pool: task.Pool, name: task.Name, trials: s.trials(task.Name), shared: shared[s.trials(task.Name)]}
			return sheet.make(ctx, byName[task.Name], task)
		},
	}, s.Figures, nil
}

func (s *Sheet) make(ctx context.Context, f Figure, task *batch.Task) (result, error) {
	if err := f.Make(ctx, s); err != nil || s.err != nil {
		return result{}, cmp.Or(err, s.err)
	}
	r := result{Claims: s.claims}
	for _, file := range s.files {
		suffix := strings.TrimPrefix(file.name, s.name)
		r.Suffixes = append(r.Suffixes, suffix)
		err := task.WriteFile(suffix, func(w io.Writer) error {
			_, err := w.Write(file.data)
			return err
		})
		if err != nil {
			return r, err
		}
	}
	task.Notef("%s (%d of %d claims hold)", f.Title, r.held(), len(r.Claims))
	return r, nil
}

func (r result) held() (count int) {
	for _, c := range r.Claims {
		if c.Holds {
			count++
		}
	}
	return count
}
