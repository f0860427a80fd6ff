package imageio

import (
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// entry is the open file by which a dataset is known, and where that lies, for formats that have further files.
// Its errors do not repeat its path.
type entry struct {
	*io.SectionReader
	io.Closer
	fsys fs.FS
	name string
	// keep takes a further file, to be closed with the dataset.
	keep func(io.Closer)
}

func openEntry(fsys fs.FS, name string) (entry, error) {
	file, closer, err := stored.OpenFile(fsys, name)
	return entry{SectionReader: file, Closer: closer, fsys: fsys, name: name}, err
}

const gzipMagic = "\x1f\x8b\x08"

// gunzipped returns a file's content, whose Size is only the most that it can be.
func gunzipped(r *io.SectionReader) *io.SectionReader {
	stream := stored.NewStream(func() (io.Reader, error) { return gzip.NewReader(buffered(r)) })
	return io.NewSectionReader(stream, 0, stored.MaxDeflateRatio*r.Size())
}

// content returns what a layout of the entry's samples reads.
func (in entry) content() io.ReaderAt {
	r, _, _ := in.Outer()
	return r
}

// hostFS takes any of the system's paths. os.DirFS refuses those that are not UTF-8.
type hostFS struct{}

func (hostFS) Open(path string) (fs.File, error)          { return os.Open(path) }
func (hostFS) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (hostFS) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
