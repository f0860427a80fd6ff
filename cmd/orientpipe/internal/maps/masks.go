package maps

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
)

// masks finds the mask of each input. The zero value has none.
type masks struct {
	root string
	// byStem lists a folder's masks, as paths below it, by their names without folder or extension.
	byStem map[string][]string
	// anyDrawn says that some are drawn regions. An input in that folder is then not its own mask.
	anyDrawn bool
}

func newMasks(root string) (masks, error) {
	m := masks{root: root}
	if root == "" {
		return m, nil
	}
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() || imageio.Members(root) != nil {
		return m, err
	}
	m.byStem = map[string][]string{}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir() && imageio.Members(filepath.Join(root, name)) != nil:
			m.byStem[stem(name)] = append(m.byStem[stem(name)], name)
			return fs.SkipDir
		case !entry.IsDir() && imageio.IsImage(filepath.Join(root, name)):
			m.byStem[stem(name)] = append(m.byStem[stem(name)], name)
		case !entry.IsDir() && regions.IsFile(name):
			m.anyDrawn = m.anyDrawn || !isJSON(name)
			bare := roiSetAffix.ReplaceAllString(stem(name), "")
			for _, key := range slices.Compact([]string{stem(name), bare}) {
				m.byStem[key] = append(m.byStem[key], name)
			}
		}
		return nil
	})
	return m, err
}

func stem(name string) string {
	name = strings.TrimSuffix(name, ".gz")
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return strings.TrimSuffix(base, ".ome")
}

// roiSetAffix is what people and programs add to an image's name when they save its regions.
var roiSetAffix = regexp.MustCompile(`(?i)^roiset[ _.-]|[ _.-](roiset|rois?)$`)

// find returns the path of an input's mask, or "" if the run has no masks.
// In a folder, it is the one of the same stem in the same subfolder, or else at the top. An image goes before drawn regions.
func (m masks) find(in batch.Input) (string, error) {
	if m.byStem == nil {
		return m.root, nil
	}
	candidates := slices.Concat(m.byStem[stem(in.Name)], m.byStem[path.Base(in.Name)]) // the second as in a.tif.roi
	for _, folder := range []string{path.Dir(in.Name), "."} {
		var byRank [itself + 1][]string
		for _, candidate := range candidates {
			if rank := m.rank(candidate, in); path.Dir(candidate) == folder && !slices.Contains(byRank[rank], candidate) {
				byRank[rank] = append(byRank[rank], candidate)
			}
		}
		if m.anyDrawn {
			byRank[itself] = nil
		}
		for _, found := range byRank {
			switch {
			case len(found) == 1:
				return filepath.Join(m.root, found[0]), nil
			case len(found) > 1:
				return "", fmt.Errorf("it has several masks: %s", strings.Join(found, " and "))
			}
		}
	}
	return "", fmt.Errorf("the mask folder has no image named %s.*, and no such .roi, .zip or .geojson", path.Join(path.Dir(in.Name), stem(in.Name)))
}

// The kinds of candidate, from the likeliest to be meant. A .json may be anything.
const (
	anImage = iota
	drawnRegions
	anyJSON
	itself
)

func isJSON(name string) bool { return strings.EqualFold(path.Ext(name), ".json") }

func (m masks) rank(candidate string, in batch.Input) int {
	mask, _ := os.Stat(filepath.Join(m.root, candidate))
	switch input, _ := os.Stat(in.Path); {
	case os.SameFile(mask, input):
		return itself
	case isJSON(candidate):
		return anyJSON
	case regions.IsFile(candidate):
		return drawnRegions
	}
	return anImage
}

// files returns those that an input's mask is read from.
func (m masks) files(in batch.Input) []string {
	if path, err := m.find(in); err == nil && path != "" {
		return append([]string{path}, imageio.Companions(path)...)
	}
	return nil
}

// mask is the open mask of one input.
type mask interface {
	// on returns the mask of the nth view. It has the size of the whole page, or of the part that is cropped.
	on(nth int, v view) (pageMask, error)
	// memory is what on will hold, and sequential says that it must be called in order.
	memory(nth int) int64
	sequential() bool
	Close() error
}

type pageMask struct {
	labels raster.Source
	// layers are those of regions that overlap, and drawn has the regions by label.
	layers []raster.Source
	drawn  map[float32]*regions.Region
	notes  []string
}

// open returns nil if the run has no masks.
func (m masks) open(in batch.Input, image *imageio.Dataset, views []view) (mask, error) {
	path, err := m.find(in)
	switch {
	case path == "":
		return nil, err
	case regions.IsFile(path):
		return openDrawing(path, image)
	}
	return openMask(path, len(image.Pages), views)
}
