package view

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/regions"
)

// shape is a region as the page edits it.
type shape struct {
	regions.Region
	// Kind is "rectangle" or "ellipse" for one that is dragged by its four Corners.
	Kind    string          `json:",omitempty"`
	Corners []regions.Point `json:",omitempty"`
	// Boundary says that it is an outline for relative angles, and is not measured itself.
	Boundary bool `json:",omitempty"`
}

// The folders in the output folder that regions are saved to.
const regionsFolder, boundariesFolder = "regions", "boundaries"

// draftPath is where an input's shapes are kept from the first edit on. Another --mask starts another draft.
func (s *Server) draftPath(in batch.Input) string {
	mask := s.live.DrawnFile(in)
	if mask != "" {
		mask, _ = filepath.Abs(mask) // without a working folder, it would not have been found
	}
	return filepath.Join(s.Drafts, fmt.Sprintf("%x.json", sha256.Sum224([]byte(in.Path+"\x00"+mask))))
}

// shapes returns an input's draft, or else its drawn --mask, or else what the output folder has for it. open is called only for a mask.
func (s *Server) shapes(in batch.Input, open func() (*imageio.Dataset, error)) (list []shape, edited bool, err error) {
	text, err := os.ReadFile(s.draftPath(in))
	if !errors.Is(err, fs.ErrNotExist) {
		if err = cmp.Or(err, json.Unmarshal(text, &list)); err != nil {
			err = fmt.Errorf("the regions in %s cannot be read: %w", s.draftPath(in), err)
		}
		return list, true, err
	}
	path := s.live.DrawnFile(in)
	if path == "" {
		list, err = s.saved(in)
		return list, len(list) > 0, err
	}
	found, err := regions.Read(path)
	if err != nil {
		return nil, false, fmt.Errorf("mask %s: %w", filepath.Base(path), err)
	}
	file, err := open()
	if err != nil {
		return nil, false, err
	}
	return asShapes(found, file), false, nil
}

func savedPath(folder string, in batch.Input) string {
	return filepath.Join(folder, filepath.FromSlash(in.Name)+".geojson")
}

// saved returns what was saved for an input, perhaps by someone else, and would be lost to the next saving if it were not shown.
func (s *Server) saved(in batch.Input) ([]shape, error) {
	list := []shape{}
	for _, folder := range []string{regionsFolder, boundariesFolder} {
		path := savedPath(filepath.Join(s.Out, folder), in)
		found, err := regions.Read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, r := range found {
			if r.Rings != nil {
				list = append(list, shape{Region: r, Boundary: folder == boundariesFolder})
			}
		}
	}
	return list, nil
}

// asShapes keeps the areas, and puts them in the terms of GeoJSON: on the picture as it is shown, and by channel, slice and time.
func asShapes(found []regions.Region, file *imageio.Dataset) []shape {
	list := []shape{}
	for _, r := range found {
		if r.Rings == nil || r.Page > len(file.Pages) && len(file.Pages) > 1 {
			continue
		}
		page := file.Pages[min(max(1, r.Page), len(file.Pages))-1]
		if r.Page > 0 && len(file.Pages) > 1 {
			r.Channel, r.Slice, r.Time = page.Channel, page.Slice, page.Time
		}
		for _, ring := range r.Rings {
			for i := 0; r.FromImageJ && i < len(ring); i++ {
				ring[i] = oriented(ring[i], page)
			}
		}
		r.Page, r.FromImageJ = 0, false
		list = append(list, shape{Region: r})
	}
	return list
}

// oriented moves a point of a stored picture as the orientation tag moves its pixels.
func oriented(p regions.Point, page imageio.Page) regions.Point {
	if page.Orientation >= 5 {
		p.X, p.Y = p.Y, p.X
	}
	if slices.Contains([]int{2, 3, 6, 7}, page.Orientation) {
		p.X = float64(page.Width) - p.X
	}
	if slices.Contains([]int{3, 4, 7, 8}, page.Orientation) {
		p.Y = float64(page.Height) - p.Y
	}
	return p
}

func sorted(list []shape) (d maps.Drawn) {
	for _, one := range list {
		if one.Boundary {
			d.Outlines = append(d.Outlines, one.Region)
		} else {
			d.Regions = append(d.Regions, one.Region)
		}
	}
	return d
}

func (s *Server) drawn(v shown) (maps.Drawn, error) {
	list, _, err := s.shapes(v.input, v.file.dataset)
	return sorted(list), err
}

func (s *Server) getRegions(r *request) error {
	in, file, err := s.open(r)
	if err != nil {
		return err
	}
	list, edited, err := s.shapes(in, file.dataset)
	if err != nil {
		return err
	}
	return r.reply(object{"shapes": list, "edited": edited, "fromMask": s.live.DrawnFile(in) != ""})
}

func (s *Server) putRegions(r *request) error {
	in, err := s.input(r)
	list := []shape{}
	if err = cmp.Or(err, json.NewDecoder(r.Body).Decode(&list)); err != nil {
		return err
	}
	text, err := json.Marshal(list)
	if err != nil {
		return err
	}
	s.drafting.Lock()
	defer s.drafting.Unlock()
	return replace(s.draftPath(in), text)
}

func (s *Server) discardRegions(r *request) error {
	in, err := s.input(r)
	if err != nil {
		return err
	}
	return os.RemoveAll(s.draftPath(in))
}

// replace writes a file whole or not at all.
func replace(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path+".part", data, 0o666)
	}
	if err == nil {
		err = os.Rename(path+".part", path)
	}
	if err != nil {
		return fmt.Errorf("cannot save in %s: %w", filepath.Dir(path), fault.WithoutPath(err))
	}
	return nil
}

// importRegions gives the shapes of a file that the page sends.
func (s *Server) importRegions(r *request) error {
	v, err := s.show(r)
	data, errBody := io.ReadAll(r.Body)
	if err = cmp.Or(err, errBody); err != nil {
		return err
	}
	found, err := regions.Parse(r.query.Get("name"), data)
	if err != nil {
		return err
	}
	file, _ := v.file.dataset() // it has been opened
	list := asShapes(found, file)
	return r.reply(object{"shapes": list, "skipped": len(found) - len(list)})
}

func (s *Server) exportRegions(r *request) error {
	v, err := s.show(r)
	if err != nil {
		return err
	}
	drawn, err := s.drawn(v)
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "application/geo+json")
	return regions.WriteGeoJSON(r.w, drawn.Regions)
}
