package schedule_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/internal/schedule"
)

func TestOrderedWritesInOrderAndSurvivesFailures(t *testing.T) {
	pool := schedule.New(4, 0)
	defer pool.Close()
	run := func(at7 func() error) (written []int, err error) {
		err = schedule.Ordered(t.Context(), pool, 100, func(_ context.Context, part int) (int, error) {
			for range part % 5 {
				runtime.Gosched()
			}
			if part == 7 {
				return part, at7()
			}
			return part, nil
		}, func(_, result int) error {
			written = append(written, result)
			return nil
		})
		return written, err
	}
	broken := errors.New("broken")
	for range 20 { // a leaked place would block a later round
		if written, err := run(func() error { return broken }); !errors.Is(err, broken) || len(written) != 7 {
			t.Fatalf("a failing part: wrote %v, error %v", written, err)
		}
		if _, err := run(func() error { panic("surprise") }); err == nil || !strings.Contains(err.Error(), "surprise") {
			t.Fatalf("a panicking part: error %v", err)
		}
	}
	if written, err := run(func() error { return nil }); err != nil || len(written) != 100 || !slices.IsSorted(written) {
		t.Errorf("wrote %v, error %v", written, err)
	}
}
