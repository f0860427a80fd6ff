// Package browsertest opens pages in headless Chromium, for tests.
package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Tab is an open page. Its methods end the test if they fail.
type Tab struct {
	T       testing.TB
	Context context.Context
}

// Find returns the path of Chromium, or else skips the test.
func Find(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("CI must install Chromium")
	}
	t.Skip("Chromium is not on the PATH")
	return ""
}

// Open loads a page, and fails the test if that ever writes to the console, but for messages with an expected part.
func Open(t testing.TB, address string, expected ...string) Tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(Find(t)), chromedp.WindowSize(1400, 1000), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	// The test's own context ends before its clean-up, which still needs the browser.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	b, messages := Tab{t, ctx}, chromedp.Console(ctx)
	b.Do(chromedp.Navigate(address))
	t.Cleanup(func() {
		const last = "the test is over"
		Evaluate[bool](b, fmt.Sprintf("console.log(%q), true", last))
		for message, err := range messages {
			if err == nil && message.Text == last {
				return
			}
			if err != nil || !slices.ContainsFunc(expected, func(part string) bool { return strings.Contains(message.Text, part) }) {
				t.Errorf("the console says %v, %v", message, err)
			}
		}
	})
	return b
}

// Do takes some steps.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	if err := chromedp.Do(b.Context, steps...); err != nil {
		b.T.Fatal(err)
	}
}

// Evaluate returns the value of a script, or of its promise.
func Evaluate[T any](b Tab, expression string) T {
	b.T.Helper()
	value, err := chromedp.Run(b.Context, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		b.T.Fatalf("%s: %v", expression, err)
	}
	return value
}

// WantSoon waits until a script is true.
func (b Tab) WantSoon(condition string) {
	b.T.Helper()
	for start := time.Now(); !Evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			b.T.Fatalf("it never holds that %s", condition)
		}
	}
}

// Command calls a method of the DevTools protocol, with parameters in JSON.
func (b Tab) Command(method, parameters string) {
	b.T.Helper()
	if err := chromedp.FromContext(b.Context).Target.Call(b.Context, method, json.RawMessage(parameters), nil); err != nil {
		b.T.Fatal(err)
	}
}
