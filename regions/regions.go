// Package regions reads the outlines that people draw in ImageJ and QuPath, and turns them into masks.
// It also gives the directions against which fibres are measured: from a centre, or along the nearest outline.
package regions

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// Point is in pixels from the picture's top left corner, so the first pixel's centre is (0.5, 0.5).
type Point struct{ X, Y float64 }

// Region is one drawing.
type Region struct {
	Name, Class string
	// Page, Channel, Slice and Time say where in a stack it was drawn. They count from 1, and 0 means all.
	Page, Channel, Slice, Time int
	// Rings are closed outlines. A pixel belongs to the region if its centre is within an odd number of them.
	// A line or a point has none.
	Rings [][]Point
	// FromImageJ says that it lies on the picture as that is stored, whatever its orientation tag.
	FromImageJ bool
}

// The limits on what is read.
const (
	MaxBytes   = 1 << 30
	MaxRegions = 1 << 22
)

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB or %d regions", MaxBytes>>20, MaxRegions)

// IsFile reports whether a name's extension is one that Read takes.
func IsFile(name string) bool {
	return slices.Contains([]string{".roi", ".zip", ".geojson", ".json"}, strings.ToLower(path.Ext(name)))
}

// Read returns the regions of an ImageJ .roi, a GeoJSON file, or a zip of those, in their order. Errors do not name the file.
func Read(file string) ([]Region, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, fault.WithoutPath(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxBytes:
		return nil, errTooLarge
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fault.WithoutPath(err)
	}
	return Parse(info.Name(), data)
}

// Parse is Read for a file's content. The name is that of an ImageJ region that has none of its own.
func Parse(name string, data []byte) ([]Region, error) {
	if bytes.HasPrefix(data, []byte("PK")) {
		return parseZip(data)
	}
	return parseOne(name, data)
}

func parseOne(name string, data []byte) ([]Region, error) {
	if bytes.HasPrefix(data, []byte(roiMagic)) {
		r, err := parseROI(strings.TrimSuffix(name, path.Ext(name)), data)
		return []Region{r}, err
	}
	if strings.EqualFold(path.Ext(name), ".roi") {
		return nil, errors.New("not an ImageJ ROI")
	}
	return parseGeoJSON(data)
}

func parseZip(data []byte) (all []Region, err error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the zip is damaged or truncated: %w", err)
	}
	var total uint64
	for _, member := range archive.File {
		name := path.Base(member.Name)
		if !IsFile(name) || strings.HasPrefix(name, ".") { // macOS adds hidden ones
			continue
		}
		if total += min(member.UncompressedSize64, MaxBytes+1); total > MaxBytes {
			return nil, errTooLarge
		}
		found, err := parseMember(name, member)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if all = append(all, found...); len(all) > MaxRegions {
			return nil, errTooLarge
		}
	}
	if all == nil {
		return nil, errors.New("the zip holds no .roi or .geojson file")
	}
	return all, nil
}

func parseMember(name string, member *zip.File) ([]Region, error) {
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // it was only read
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return parseOne(name, data)
}
