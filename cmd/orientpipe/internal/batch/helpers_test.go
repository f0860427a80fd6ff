package batch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The tests run a command that copies each .txt file in capitals, and tabulates its length.
type shouted struct {
	Length int
	Absent float64
	Quote  string
}

var shout = Command{
	Name:  "shout",
	Files: []string{"summary.csv"}, ReportFiles: []string{ReportFile},
	Finish: func(ctx context.Context, r *Results) error {
		f, err := r.Create("summary.csv")
		if err != nil {
			return err
		}
		table := NewCSV(f, "file", "message", "length", "absent")
		quotes := ""
		err = Each(ctx, r, func(rec Record[shouted]) error {
			table.Text(rec.Name, rec.Error).Int(rec.Result.Length).Float(rec.Result.Absent, 6).End()
			quotes += rec.Result.Quote
			return nil
		})
		if err := errors.Join(err, table.Flush()); err != nil || !r.Report {
			return err
		}
		return r.WriteFile(ReportFile, func(w io.Writer) error {
			_, err := io.WriteString(w, quotes)
			return err
		})
	},
}

// bench is a working folder in which to run shout.
type bench struct {
	*testing.T
	job Job
	// hook, if set, runs when an input's output is written but not yet published.
	hook func(*Task) error
	log  strings.Builder
	mu   sync.Mutex
	did  []string
}

// newBench makes files whose content is their path.
func newBench(t *testing.T, files ...string) *bench {
	t.Chdir(t.TempDir())
	b := &bench{T: t}
	b.job = Job{
		Settings: map[string]any{"suffix": ".loud.txt"}, Noun: "texts", Process: b.process,
		Accepts: func(path string) bool { return strings.HasSuffix(path, ".txt") },
	}
	for _, name := range files {
		b.write(name, name)
	}
	return b
}

func (b *bench) process(_ context.Context, t *Task) (any, error) {
	b.mu.Lock()
	b.did = append(b.did, t.Name)
	b.mu.Unlock()
	data, err := os.ReadFile(t.Path)
	if err != nil {
		return nil, err
	}
	f, err := t.Create(b.job.Settings.(map[string]any)["suffix"].(string))
	if err != nil {
		return nil, err
	}
	_, _ = f.Write([]byte(strings.ToUpper(string(data)))) // the runner must notice a failure by itself
	if string(data) == "bad" {
		return nil, &fs.PathError{Op: "decode", Path: t.Path, Err: errors.New("rotten")}
	}
	if b.hook != nil {
		if err := b.hook(t); err != nil {
			return nil, err
		}
	}
	result := shouted{Length: len(data), Absent: math.NaN()}
	if t.Report() {
		result.Quote = string(data)
	}
	return result, nil
}

func (b *bench) plan(ctx context.Context, opts Options) (*Plan, error) {
	b.did, opts.Log = nil, &b.log
	b.log.Reset()
	return NewPlan(ctx, shout, b.job, opts)
}

func (b *bench) try(ctx context.Context, opts Options) error {
	p, err := b.plan(ctx, opts)
	if err != nil {
		return err
	}
	return p.Run(ctx)
}

func into(out string, args ...string) Options { return Options{Out: out, Args: args, Workers: 2} }

// run must succeed and process exactly the named inputs.
func (b *bench) run(opts Options, processed ...string) {
	b.Helper()
	b.must(b.try(b.Context(), opts))
	b.processed(processed...)
}

// fails must fail with a message that holds all the parts.
func (b *bench) fails(opts Options, parts ...string) {
	b.Helper()
	b.wantError(b.try(b.Context(), opts), parts...)
}

func (b *bench) processed(names ...string) {
	b.Helper()
	if slices.Sort(b.did); !slices.Equal(b.did, slices.Sorted(slices.Values(names))) {
		b.Fatalf("processed %q, want %q", b.did, names)
	}
}

func (b *bench) wantError(err error, parts ...string) {
	b.Helper()
	if err == nil {
		b.Fatalf("no error, want %q", parts)
	}
	b.wantText(err.Error(), parts...)
}

func (b *bench) wantText(text string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Fatalf("no %q in %q", part, text)
		}
	}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatalf("%v\n%s", err, &b.log)
	}
}

func (b *bench) write(path, text string) {
	b.Helper()
	b.must(os.MkdirAll(filepath.Dir(path), 0o777))
	b.must(os.WriteFile(path, []byte(text), 0o666))
}

func (b *bench) read(path string) string {
	b.Helper()
	data, err := os.ReadFile(path)
	b.must(err)
	return string(data)
}

func (b *bench) holds(path, want string) {
	b.Helper()
	if got := b.read(path); got != want {
		b.Fatalf("%s holds %q, want %q", path, got, want)
	}
}

func (b *bench) lacks(paths ...string) {
	b.Helper()
	for _, path := range paths {
		if _, err := os.Lstat(path); err == nil {
			b.Fatalf("%s exists", path)
		}
	}
}

// names returns the first column of a folder's summary.
func (b *bench) names(out string) string {
	var names []string
	for line := range strings.Lines(b.read(out + "/summary.csv")) {
		name, _, _ := strings.Cut(line, ",")
		names = append(names, name)
	}
	return strings.Join(names[1:], " ")
}

// outputs returns the files of an output folder, but for those that describe how it was made.
func (b *bench) outputs(dir string) map[string]string {
	files := map[string]string{}
	b.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if name == stateDir {
			return fs.SkipDir
		}
		if err == nil && !d.IsDir() && name != ManifestFile {
			files[name] = b.read(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func (b *bench) same(got, want string) {
	b.Helper()
	if !maps.Equal(b.outputs(got), b.outputs(want)) {
		b.Fatalf("%s holds %q\n%s holds %q", got, b.outputs(got), want, b.outputs(want))
	}
}

func (b *bench) noTemporaryFiles(out string) {
	b.Helper()
	if left, _ := filepath.Glob(folder(out).state(tempPrefix + "*")); len(left) > 0 {
		b.Fatalf("left behind: %q", left)
	}
}
