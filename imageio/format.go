package imageio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Format describes a kind of image file. Each that is read is one file, which registers it.
type Format struct {
	Name string
	// Extensions, with their dots, make a file count as an image even if its content is damaged.
	Extensions []string
	// ConvertTo, unless it is empty, says that the format is only recognised, and what to use instead.
	ConvertTo string

	// rank is its place in lists.
	rank       int
	recognises func(head head) bool
	// open reads the headers.
	open func(in entry) ([]stored.Picture, error)
	// A format that can be a folder has members, which returns those of its entries that are one dataset, or nil.
	members    func(fsys fs.FS, folder string) []string
	openFolder func(fsys fs.FS, folder string, members []string) ([]stored.Picture, error)
	// gzipped says that its files may be compressed as a whole.
	gzipped bool
}

var formats []Format

func register(f Format) {
	formats = append(formats, f)
	slices.SortStableFunc(formats, func(a, b Format) int { return cmp.Compare(a.rank, b.rank) })
}

// Formats lists the formats that are read, and then those that are refused by name.
func Formats() []Format { return slices.Clone(formats) }

// oneFile adapts the reader of a format that has no further files.
func oneFile(read func(*io.SectionReader) ([]stored.Picture, error)) func(entry) ([]stored.Picture, error) {
	return func(in entry) ([]stored.Picture, error) { return read(in.SectionReader) }
}

// IsImage reports whether a file's extension, or else its first bytes, say that it is an image.
// That includes image formats that Open refuses by name, so that they are not passed over silently.
func IsImage(path string) bool {
	if slices.ContainsFunc(formats, func(f Format) bool { return f.hasExtension(path) }) {
		return true
	}
	in, err := openEntry(hostFS{}, path)
	if err != nil {
		return false
	}
	defer func() { _ = in.Close() }() // nothing was written
	_, err = identify(&in)
	return err == nil && !strings.EqualFold(filepath.Base(path), "DICOMDIR") // an index, with no pixels
}

func (f Format) hasExtension(path string) bool {
	if f.gzipped {
		path = strings.TrimSuffix(path, ".gz")
	}
	return slices.Contains(f.Extensions, strings.ToLower(filepath.Ext(path)))
}

// Members returns the names in a folder that together are one image, as a Zarr or a series of DICOM files are.
// Open takes such a folder. For any other, it returns nil.
func Members(folder string) []string {
	_, members := identifyFolder(hostFS{}, folder)
	return members
}

func identifyFolder(fsys fs.FS, folder string) (Format, []string) {
	for _, f := range formats {
		if f.members != nil {
			if members := f.members(fsys, folder); members != nil {
				return f, members
			}
		}
	}
	return Format{}, nil
}

// head is as much of a file's start as any format needs to be recognised.
type head string

const headBytes = 512

func readHead(r *io.SectionReader) (head, error) {
	start := make([]byte, headBytes)
	n, err := r.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head(start[:n]), err
}

// has reports whether one of the signatures stands at offset.
func (h head) has(offset int, signatures ...string) bool {
	return len(h) >= offset && slices.ContainsFunc(signatures, func(s string) bool { return strings.HasPrefix(string(h[offset:]), s) })
}

// startsWith recognises files by their first bytes alone.
func startsWith(signatures ...string) func(head) bool {
	return func(h head) bool { return h.has(0, signatures...) }
}

var errEmpty = errors.New("empty file")

// identify makes a gzipped entry read as its content.
func identify(in *entry) (Format, error) {
	h, err := readHead(in.SectionReader)
	gzipped := h.has(0, gzipMagic)
	if err == nil && gzipped {
		in.SectionReader = gunzipped(in.SectionReader)
		h, err = readHead(in.SectionReader)
	}
	if err != nil {
		return Format{}, err
	}
	var readable []string
	for _, f := range formats {
		if f.recognises != nil && f.recognises(h) || f.recognises == nil && f.hasExtension(in.name) {
			if gzipped && !f.gzipped {
				f.Name, f.ConvertTo = "gzipped "+f.Name, "a plain file, with gunzip"
			}
			return f, nil
		}
		if f.ConvertTo == "" {
			readable = append(readable, f.Name)
		}
	}
	switch {
	case gzipped && len(h) < headBytes:
		return Format{}, stored.ErrTruncated
	case h == "":
		return Format{}, errEmpty
	case h.has(0, "version https://git-lfs"):
		return Format{}, errors.New("not an image but a Git LFS pointer: fetch the file with git lfs pull")
	case h.has(0, "\x00\x05\x16\x07"):
		return Format{}, errors.New("not an image but a macOS AppleDouble sidecar")
	}
	last := len(readable) - 1
	return Format{}, fmt.Errorf("not an image: its content is not %s or %s", strings.Join(readable[:last], ", "), readable[last])
}
