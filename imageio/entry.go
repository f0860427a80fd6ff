package imageio

import (
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// entry is the open file by which a dataset is known, and where that lies, for formats that have further files.
// Its errors do not repeat its path.
type entry struct {
	*io.SectionReader
	io.Closer
	fsys fs.FS
	name string
}

func openEntry(fsys fs.FS, name string) (entry, error) {
	if fsys == nil {
		return entry{}, errors.New("there is no file system to open it in")
	}
	// Stat comes first because opening a named pipe would block.
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return entry{}, fault.WithoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return entry{}, errors.New("not a regular file")
	}
	file, err := fsys.Open(name)
	if err != nil {
		return entry{}, fault.WithoutPath(err)
	}
	r, ok := file.(io.ReaderAt)
	if !ok {
		return entry{}, errors.Join(errors.New("the file cannot be read out of order: copy it to a disk first"), file.Close())
	}
	return entry{io.NewSectionReader(pathlessReader{r}, 0, info.Size()), file, fsys, name}, nil
}

type pathlessReader struct{ io.ReaderAt }

func (r pathlessReader) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(dst, offset)
	return n, fault.WithoutPath(err)
}

// hostFS takes any of the system's paths. os.DirFS refuses those that are not UTF-8.
type hostFS struct{}

func (hostFS) Open(path string) (fs.File, error)     { return os.Open(path) }
func (hostFS) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }
