package stored

import (
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// WithFile lends a file of a folder to a function.
func WithFile(fsys fs.FS, name string, use func(*io.SectionReader) error) error {
	file, closer, err := OpenFile(fsys, name)
	if err != nil {
		return err
	}
	defer func() { _ = closer.Close() }() // nothing was written
	return use(file)
}

// OpenFile opens a regular file to be read in any order. Its errors do not repeat its path.
func OpenFile(fsys fs.FS, name string) (*io.SectionReader, io.Closer, error) {
	// Stat comes first because opening a named pipe would block.
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, nil, fault.WithoutPath(err)
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("not a regular file")
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, nil, fault.WithoutPath(err)
	}
	r, ok := file.(io.ReaderAt)
	if !ok {
		return nil, nil, errors.Join(errors.New("the file cannot be read out of order: copy it to a disk first"), file.Close())
	}
	return io.NewSectionReader(pathlessReader{r}, 0, info.Size()), file, nil
}

type pathlessReader struct{ io.ReaderAt }

func (r pathlessReader) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(dst, offset)
	return n, fault.WithoutPath(err)
}

// Within returns the path of something in a folder. It does not clean it, which would change where links lead.
func Within(folder, name string) string {
	if folder == "." || folder == "" {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}
