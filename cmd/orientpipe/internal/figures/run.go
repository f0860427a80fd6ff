package figures

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// Options say which figures to make, and where.
type Options struct {
	// Names are figures or papers. None means all.
	Names []string
	Out   string
	// Trials is the number of random trials, or 0 for each figure's usual one.
	Trials  int
	Workers int
	Version string
	// Log gets a line for each figure.
	Log io.Writer
}

// Run makes the figures, and writes claims.csv and report.html.
func Run(ctx context.Context, o Options) error {
	papers, err := choose(o.Names)
	if err != nil {
		return err
	}
	out, err := claimFolder(o, papers)
	if err != nil {
		return err
	}
	pool := schedule.New(o.Workers, 0)
	defer pool.Close()

	// Figures overlap, so that one's drawing does not idle the other cores.
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(pool.Workers())
	var shared sync.Map
	var logging sync.Mutex
	sheets := map[string]*Sheet{}
	for _, p := range papers {
		for _, f := range p.Figures {
			s := &Sheet{Pool: pool, name: f.Name, trials: o.Trials, shared: &shared}
			sheets[f.Name] = s
			group.Go(func() error {
				if err := s.make(ctx, f, out); err != nil {
					return fmt.Errorf("%s: %w", f.Name, err)
				}
				logging.Lock()
				defer logging.Unlock()
				fmt.Fprintf(o.Log, "%s: %s (%d of %d claims hold)\n", f.Name, f.Title, s.held(), len(s.claims))
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := writeSummary(out, o, papers, sheets); err != nil {
		return err
	}
	fmt.Fprintf(o.Log, "See %s\n", out.path(batch.ReportFile))
	return nil
}

func (s *Sheet) make(ctx context.Context, f Figure, out *folder) (err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := f.Make(ctx, s); err != nil || s.err != nil {
		return cmp.Or(err, s.err)
	}
	return out.save(s.files...)
}

func (s *Sheet) held() (count int) {
	for _, c := range s.claims {
		if c.Holds {
			count++
		}
	}
	return count
}
