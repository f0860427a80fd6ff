// Package masks pairs each input with its mask, by their names.
package masks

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
	"github.com/orientpipe/orientpipe/regions"
)

// Finder finds the mask of each input. The zero value has none.
type Finder struct {
	Root string
	// byStem lists a folder's masks, as paths below it, by their names without folder or extension.
	byStem map[string][]string
	// anyDrawn says that some are drawn regions. An input in that folder is then not its own mask.
	anyDrawn bool
}

// New takes a mask, or a folder of them. members tells a folder that is itself one mask, as for a batch's inputs.
func New(root string, members func(folder string) []string) (Finder, error) {
	m := Finder{Root: root}
	if root == "" {
		return m, nil
	}
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() || members(root) != nil {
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
		case entry.IsDir() && members(filepath.Join(root, name)) != nil:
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

// Find returns the path of an input's mask, or "" if the run has no masks.
// In a folder, it is the one of the same stem in the same subfolder, or else at the top. An image goes before drawn regions.
func (m Finder) Find(in batch.Input) (string, error) {
	if m.byStem == nil {
		return m.Root, nil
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
				return filepath.Join(m.Root, found[0]), nil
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

func (m Finder) rank(candidate string, in batch.Input) int {
	mask, _ := os.Stat(filepath.Join(m.Root, candidate))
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

// Files returns those that an input's mask is read from.
func (m Finder) Files(in batch.Input) []string {
	if path, err := m.Find(in); err == nil && path != "" {
		return append([]string{path}, imageio.Companions(path)...)
	}
	return nil
}
