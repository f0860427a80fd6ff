package imageio

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/orientpipe/orientpipe/raster"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must(f())(t) is f's value, or the end of the test.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("the error is %v, want one with %q", err, words)
	}
}

func openBytes(data []byte) (*Dataset, error) {
	return OpenFS(fstest.MapFS{"file": {Data: data}}, "file")
}

func openPath(t testing.TB, path string) *Dataset {
	t.Helper()
	f := must(Open(path))(t)
	t.Cleanup(func() { check(t, f.Close()) })
	return f
}

// values returns a page's stored values.
func values(src raster.Source, err error) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	plane, err := raster.Load(src)
	if err != nil {
		return nil, err
	}
	info, all := src.Info(), make([]float64, len(plane.Pix))
	for i, s := range plane.Pix {
		all[i] = info.Offset + info.Unit*float64(s)
	}
	return all, nil
}

// readAll returns the values of every page of a file.
func readAll(data []byte) ([][]float64, error) {
	f, err := openBytes(data)
	if err != nil {
		return nil, err
	}
	pages := make([][]float64, len(f.Pages))
	for i := range pages {
		if pages[i], err = values(f.Source(i, raster.Luma)); err != nil {
			return nil, err
		}
	}
	return pages, nil
}
