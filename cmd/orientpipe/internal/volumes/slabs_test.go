package volumes

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

func TestAnInterruptedVolumeCarriesOnFromItsSlabs(t *testing.T) {
	run := func(ctx context.Context, out string) error {
		job, err := NewJob(Defaults())
		if err != nil {
			return err
		}
		plan, err := batch.NewPlan(ctx, NewCommand(io.Discard), job, batch.Options{Args: []string{"../../../../docs/examples/laminate"}, Out: out, Log: io.Discard})
		if err != nil {
			return err
		}
		return plan.Run(ctx)
	}
	whole, resumed := t.TempDir(), t.TempDir()
	if err := run(t.Context(), whole); err != nil {
		t.Fatal(err)
	}
	defer func(was int64) { mostVoxelsAtOnce = was }(mostVoxelsAtOnce)
	mostVoxelsAtOnce = 1000
	stored := func() []string {
		paths, _ := filepath.Glob(filepath.Join(resumed, ".orientpipe/checkpoints/*/*"))
		return paths
	}
	// A file in the way of the output stops the run after all its slabs are stored.
	blocker := filepath.Join(resumed, "laminate.colour.tif")
	if err := os.Mkdir(blocker, 0o755); err != nil || run(t.Context(), resumed) == nil || len(stored()) != 3 {
		t.Fatalf("there are %d checkpoints: %v", len(stored()), err)
	}
	kept, long := stored()[0], time.Unix(1e9, 0)
	if err := cmp.Or(os.Remove(stored()[2]), os.Chtimes(kept, long, long)); err != nil || run(t.Context(), resumed) == nil || len(stored()) != 3 {
		t.Fatalf("there are %d checkpoints: %v", len(stored()), err)
	}
	if info, err := os.Stat(kept); err != nil || !info.ModTime().Equal(long) {
		t.Errorf("a stored slab was made again: %v", err)
	}
	if err := cmp.Or(os.Remove(blocker), run(t.Context(), resumed)); err != nil || stored() != nil {
		t.Fatalf("the checkpoints %q are left: %v", stored(), err)
	}
	for _, name := range []string{"laminate.colour.tif", summaryFile, histogramFile, profileFile, batch.ReportFile} {
		want, _ := os.ReadFile(filepath.Join(whole, name))
		if got, err := os.ReadFile(filepath.Join(resumed, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs: %v", name, err)
		}
	}
}
