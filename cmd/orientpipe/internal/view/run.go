package view

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

// runner is the latest run of map. Its zero value has had none.
type runner struct {
	mu       sync.Mutex
	running  bool
	fraction func() float64
	cancel   context.CancelFunc
	// log has the start of what it has printed, and failure its error.
	log     []byte
	failure string
	// reported says that it has left a report.
	reported bool
	done     sync.WaitGroup
}

func (r *runner) Write(text []byte) (int, error) {
	const mostKept = 8 << 10
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, text[:min(len(text), mostKept-len(r.log))]...)
	return len(text), nil
}

func (r *runner) watch(fraction func() float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fraction = fraction
}

func (s *Server) startRun(r *request) error {
	run := &s.run
	run.mu.Lock()
	defer run.mu.Unlock()
	if run.running {
		return errors.New("a run is under way")
	}
	folders, err := s.saveDrawings()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.ctx)
	words := s.words(r, folders)
	run.running, run.fraction, run.cancel, run.log, run.failure, run.reported = true, nil, cancel, nil, "", false
	run.done.Go(func() {
		defer cancel()
		err := s.Run(ctx, words, run, run.watch)
		_, missing := os.Stat(filepath.Join(s.Out, batch.ReportFile))
		run.mu.Lock()
		defer run.mu.Unlock()
		// Some inputs may have failed, which the report tells.
		run.running, run.reported = false, run.fraction != nil && missing == nil && ctx.Err() == nil
		if ctx.Err() != nil {
			run.failure = "Stopped. Run it again to carry on."
		} else if err != nil {
			run.failure = err.Error()
		}
	})
	return nil
}

func (s *Server) runState(r *request) error {
	run := &s.run
	run.mu.Lock()
	state := object{"running": run.running, "fraction": 0, "log": string(run.log), "failure": run.failure, "reported": run.reported}
	if run.fraction != nil {
		state["fraction"] = run.fraction()
	}
	run.mu.Unlock()
	return r.reply(state)
}

func (s *Server) stopRun(*request) error {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	if s.run.running {
		s.run.cancel()
	}
	return nil
}

// results serves the output folder, once a run has left its report there.
func (s *Server) results(r *request) error {
	s.run.mu.Lock()
	reported := s.run.reported
	s.run.mu.Unlock()
	if !reported {
		return errors.New("there is no report yet")
	}
	folder, err := os.OpenRoot(s.Out)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }() // it was only read
	// The report has its scripts and styles within it.
	r.w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline' data:; connect-src 'none'; frame-ancestors 'none'")
	http.StripPrefix("/results", http.FileServerFS(folder.FS())).ServeHTTP(r.w, r.Request)
	return nil
}
