package schedule_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/orientpipe/orientpipe/internal/schedule"
)

func TestOrderedWritesInOrderAndSurvivesFailures(t *testing.T) {
	pool := schedule.New(4, 0)
	defer pool.Close()
	run := func(at7 func() error) (written []int, err error) {
		err = schedule.Ordered(t.Context(), pool, schedule.Parts{Count: 100}, func(_ context.Context, part int) (int, error) {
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

func TestPartsInFlightStayWithinTheBudget(t *testing.T) {
	for bytes, want := range map[int64]int{100: 5, 1 << 40: 1} {
		pool := schedule.New(64, 1000)
		var mu sync.Mutex
		var scratches, busy, most int
		err := schedule.Each(t.Context(), pool, schedule.Parts{Count: 200, Bytes: bytes}, func(context.Context, int) error {
			return schedule.WithScratch(pool, func(used *bool) error {
				mu.Lock()
				if busy++; !*used {
					*used, scratches = true, scratches+1
				}
				most = max(most, busy)
				mu.Unlock()
				runtime.Gosched()
				mu.Lock()
				defer mu.Unlock()
				busy--
				return nil
			})
		})
		if err != nil || most > want || scratches > want {
			t.Errorf("parts of %d bytes: %d ran at once, with %d scratches, want at most %d (error: %v)", bytes, most, scratches, want, err)
		}
	}
}
