package batch

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// console keeps messages and the progress bar from overwriting each other.
type console struct {
	mu  sync.Mutex
	w   io.Writer
	bar *progressbar.ProgressBar
}

func (c *console) printf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clear()
	fmt.Fprintln(c.w, printable(fmt.Sprintf(format, args...)))
}

func (c *console) clear() {
	if c.bar != nil {
		_ = c.bar.Clear()
	}
}

// progress counts the work in bytes of input, so that one large file among small ones does not upset
// the time left. Inputs that are up to date leave the total, so that they do not inflate the rate.
type progress struct {
	inputs, done, total atomic.Int64
	stop                func()
}

// startProgress draws the bar from its own goroutine, so a run that is over at once never shows one.
func startProgress(c *console, inputs int, total int64) *progress {
	p := &progress{stop: func() {}}
	p.total.Store(total)
	if f, ok := c.w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return p
	}
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(c.w), progressbar.OptionSetWidth(20),
			progressbar.OptionShowBytes(true), progressbar.OptionSetPredictTime(true), progressbar.OptionShowTotalBytes(false))
		bar.StartWithoutRender() // or the first rate would be over no time at all
		ticks := time.NewTicker(200 * time.Millisecond)
		defer ticks.Stop()
		for {
			select {
			case <-quit:
				return
			case <-ticks.C:
				p.draw(c, bar, inputs)
			}
		}
	})
	p.stop = func() {
		close(quit)
		drawing.Wait()
		c.clear()
		c.bar = nil
	}
	return p
}

func (p *progress) draw(c *console, bar *progressbar.ProgressBar, inputs int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bar = bar
	if total := p.total.Load() + 1; total != bar.GetMax64() { // one more, since a full bar stops drawing
		bar.ChangeMax64(total)
	}
	_ = bar.Set64(p.done.Load())
	bar.Describe(fmt.Sprintf("%d/%d", p.inputs.Load(), inputs))
}

func (p *progress) fraction() float64 {
	return float64(p.done.Load()) / float64(max(1, p.total.Load()))
}
