package imageio

import (
	"bytes"
	"image"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// FuzzTIFF covers directories, ImageJ, OME and the makers' metadata, and the codecs.
func FuzzTIFF(f *testing.F) { fuzzFiles(f, "TIFF") }

func FuzzArrays(f *testing.F) { fuzzFiles(f, "NPY", "PGM, PPM") }

// FuzzContainers covers headers and EXIF blocks.
func FuzzContainers(f *testing.F) { fuzzFiles(f, "PNG", "JPEG", "GIF", "BMP", "WebP") }

func FuzzCZI(f *testing.F)     { fuzzFiles(f, "Zeiss CZI") }
func FuzzND2(f *testing.F)     { fuzzFiles(f, "Nikon ND2") }
func FuzzLIF(f *testing.F)     { fuzzFiles(f, "Leica LIF") }
func FuzzVolumes(f *testing.F) { fuzzFiles(f, "MRC", "NIfTI") }
func FuzzDICOM(f *testing.F)   { fuzzFiles(f, "DICOM") }
func FuzzHEIF(f *testing.F)    { fuzzFiles(f, "HEIC", "AVIF") }

// FuzzZarr replaces one file of a Zarr.
func FuzzZarr(f *testing.F) {
	type member struct {
		store fstest.MapFS
		name  string
	}
	var members []member
	for _, path := range append(must(filepath.Glob("testdata/*.zarr"))(f), must(filepath.Glob("testdata/microscopes/zarr/*"))(f)...) {
		store := fstest.MapFS{}
		check(f, fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				store[name] = &fstest.MapFile{Data: must(os.ReadFile(filepath.Join(path, name)))(f)}
				f.Add(uint(len(members)), store[name].Data)
				members = append(members, member{store, name})
			}
			return err
		}))
	}
	f.Fuzz(func(t *testing.T, nth uint, data []byte) {
		m := members[nth%uint(len(members))]
		store := maps.Clone(m.store)
		store[m.name] = &fstest.MapFile{Data: data}
		readCorners(t, store, ".")
	})
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func fuzzFiles(f *testing.F, formats ...string) {
	wanted := func(data []byte) bool {
		format, _ := identify(&entry{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))})
		return slices.Contains(formats, format.Name)
	}
	seeds := 0
	for _, path := range slices.Concat(microscopeFiles(f), must(filepath.Glob("testdata/*"))(f), must(filepath.Glob("testdata/misread/*.lsm"))(f)) {
		if data, err := os.ReadFile(path); err == nil && wanted(data) {
			f.Add(data)
			seeds++
		}
	}
	if seeds < len(formats) {
		f.Fatalf("%d files of %v", seeds, formats)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if !wanted(data) {
			return
		}
		if a, err := newArray(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err == nil {
			_, _ = a.readAll()
		}
		readCorners(t, fstest.MapFS{"file": {Data: data}}, "file")
	})
}

func readCorners(t *testing.T, fsys fs.FS, name string) {
	before := allocatedBytes()
	if file, err := OpenFS(fsys, name); err == nil {
		readCorner(t, file, 0, stored.Request{Labels: true})
		readCorner(t, file, len(file.Pages)-1, stored.Request{Component: raster.Blue})
	}
	if spent := allocatedBytes() - before; spent > 256<<20 {
		t.Errorf("it took %d bytes of memory", spent)
	}
}

// readCorner reads the end of a page, unless the page has declared that it is large.
func readCorner(t *testing.T, f *Dataset, page int, request stored.Request) {
	const side = 40
	p := f.Pages[page]
	if p.Width < 1 || p.Height < 1 || p.Width > MaxSide || p.Height > MaxSide || p.Memory < 0 || !(p.PixelAspect > 0) {
		t.Fatalf("page %d is %+v", page, p)
	}
	if p.Memory > 8<<20 || p.Width*p.Height > 1<<20 {
		return
	}
	for level, size := range f.Series[p.Series].Levels {
		if src, err := f.open(page, level, request); err == nil {
			r := image.Rect(size.X-side, size.Y-side, size.X, size.Y).Intersect(src.Info().Bounds())
			_ = src.Read(r, make([]float32, side*side), side) // damaged data may fail here
		}
	}
}
