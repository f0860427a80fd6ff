package maps

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/masks"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/sheet"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
)

// references is what --relative-to names: one centre, a table of centres, or masks. The zero value is none.
type references struct {
	centres []regions.Point
	// table is the path of the one that index is of, if any.
	table    string
	index    sheet.Index
	outlines masks.Finder
}

var pointPattern = regexp.MustCompile(`^\s*(-?[0-9.]+)\s*,\s*(-?[0-9.]+)\s*$`)

// IsCentre reports whether a value of --relative-to is X,Y, and not a path.
func IsCentre(text string) bool { return pointPattern.MatchString(text) }

func newReferences(text string) (r references, err error) {
	if cells := pointPattern.FindStringSubmatch(text); cells != nil {
		return r, r.addCentre(cells[1], cells[2])
	}
	if !slices.Contains([]string{".csv", ".tsv", ".txt"}, strings.ToLower(filepath.Ext(text))) {
		if r.outlines, err = masks.New(text, imageio.Members); err != nil {
			err = fmt.Errorf("give a centre in pixels as X,Y, a table of centres, or a mask: %w", err)
		}
		return r, err
	}
	rows, err := sheet.Read(text, []sheet.Column{sheet.FileColumn, {"x", "centre_x", "center_x", "centroid_x"}, {"y", "centre_y", "center_y", "centroid_y"}})
	for _, row := range rows {
		if err := r.addCentre(row.Cells[1], row.Cells[2]); err != nil {
			return r, fmt.Errorf("line %d: %w", row.Line, err)
		}
	}
	r.table, r.index = text, sheet.NewIndex(rows)
	return r, err
}

func (r *references) addCentre(x, y string) error {
	var at [2]float64
	for i, cell := range []string{x, y} {
		v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		switch whole, decimals, _ := strings.Cut(cell, ","); {
		case err != nil || !(math.Abs(v) < 1e9):
			return fmt.Errorf("%q is no number of pixels", cell)
		case len(decimals) == 3 && len(strings.TrimPrefix(whole, "-")) <= 2: // no page is 100,000 pixels wide
			return fmt.Errorf("the comma in %q may mark thousands or decimals: write a point, or none", cell)
		}
		at[i] = v
	}
	r.centres = append(r.centres, regions.Point{X: at[0], Y: at[1]})
	return nil
}

// files returns those that an input's reference is read from.
func (r references) files(in batch.Input) []string {
	if r.table != "" {
		return []string{r.table}
	}
	return r.outlines.Files(in)
}

func (r references) check(names []string) (err error) {
	if r.table != "" {
		if _, err = r.index.Check(names); err != nil {
			err = fmt.Errorf("--relative-to %s: %w", r.table, err)
		}
	}
	return err
}

// reference returns that of the nth view, as it is measured. It is nil if the run has none, or the note says why.
func (in *input) reference(nth int) (_ measure.Reference, note string, err error) {
	v := in.chosen[nth]
	placed := moved{origin: filters.RotationOrigin(raster.Info{Width: v.Width, Height: v.Height, PixelAspect: cmp.Or(v.PixelAspect, 1)}, in.Rotate), turn: in.Rotate}
	placed.left, placed.top = float64(v.area.Min.X), float64(v.area.Min.Y)
	switch {
	case in.references.centres != nil:
		row, found := in.references.index.Find(in.task.Name)
		if !found && in.references.table != "" {
			return nil, "", errors.New("--relative-to: the table has no row for this file")
		}
		placed.Reference = regions.Centre{X: in.references.centres[row].X, Y: in.references.centres[row].Y, PixelAspect: v.PixelAspect}
	case in.outlines != nil:
		m, err := in.outlines.on(nth, v)
		if err != nil {
			return nil, "", fmt.Errorf("--relative-to: %w", err)
		}
		if size := m.labels.Info().Bounds().Size(); size != v.whole.Size() {
			if placed.left, placed.top = 0, 0; size != v.area.Size() {
				return nil, "", fmt.Errorf("--relative-to: the mask is %d x %d, but the image is %d x %d", size.X, size.Y, v.whole.Dx(), v.whole.Dy())
			}
		}
		placed.Reference, err = regions.NewOutline(raster.WithPixelAspect(m.labels, v.PixelAspect))
		if errors.Is(err, regions.ErrNoOutline) {
			return nil, "no relative angle: the mask of --relative-to has no outline on this page", nil
		} else if err != nil {
			return nil, "", fmt.Errorf("--relative-to: %w", err)
		}
	default:
		return nil, "", nil
	}
	return placed, "", nil
}

// moved is a page's reference after that is cropped and rotated.
type moved struct {
	measure.Reference
	origin          func(x, y float64) (float64, float64)
	left, top, turn float64
}

func (m moved) At(x, y float64) (degrees, distance float64) {
	x, y = m.origin(x, y)
	degrees, distance = m.Reference.At(x+m.left, y+m.top)
	return degrees + m.turn, distance
}
