// Package zarr reads OME-Zarr images, plates and collections, and plain Zarr arrays, of Zarr versions 2 and 3.
package zarr

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func damaged(cause string, args ...any) error { return stored.Damaged("Zarr", cause, args...) }

// Members returns all that is in a folder, if that is a Zarr group or array.
func Members(fsys fs.FS, folder string) (names []string) {
	if !slices.ContainsFunc([]string{"zarr.json", ".zgroup", ".zarray", ".zattrs"}, func(name string) bool {
		_, err := fs.Stat(fsys, stored.Within(folder, name))
		return err == nil
	}) {
		return nil
	}
	entries, _ := fs.ReadDir(fsys, folder) // Pages tells
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// attributes are OME's. Version 0.5 has them under a key of their own.
type attributes struct {
	OME         *attributes
	Multiscales []multiscale
	Omero       struct{ Channels []struct{ Label string } }
	Plate       struct{ Wells []child }
	Well        struct{ Images []child }
}

type child struct{ Path string }

type reader struct {
	fsys     fs.FS
	root     string
	pictures []stored.Picture
	visited  map[string]bool
	caches   sharedCache
}

// Pages returns the planes of all the images in a folder.
func Pages(fsys fs.FS, folder string) ([]stored.Picture, error) {
	r := &reader{fsys: fsys, root: folder, visited: map[string]bool{}}
	err := r.add("")
	return r.pictures, err
}

// readJSON reports whether the file exists.
func (r *reader) readJSON(node, name string, v any) (bool, error) {
	const longest = 64 << 20
	name = stored.Within(node, name)
	if !fs.ValidPath(name) || strings.Contains(name, `\`) {
		return false, damaged("the path %q leaves its folder", node)
	}
	err := stored.WithFile(r.fsys, stored.Within(r.root, name), func(file *io.SectionReader) error {
		return json.NewDecoder(io.LimitReader(file, longest)).Decode(v)
	})
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err == nil, nil
	}
	return false, damaged("%s: %w", name, err)
}

// add takes in the images at or below a node.
func (r *reader) add(node string) error {
	const deepest = 6
	if r.visited[node] || strings.Count(node, "/") > deepest {
		return nil
	}
	r.visited[node] = true
	var group struct{ Attributes attributes }
	found, err := r.readJSON(node, "zarr.json", &group)
	if !found && err == nil {
		_, err = r.readJSON(node, ".zattrs", &group.Attributes)
	}
	if err != nil {
		return err
	}
	about := cmp.Or(group.Attributes.OME, &group.Attributes)
	if len(about.Multiscales) > 0 {
		return r.addImage(node, about)
	}
	switch a, err := r.readArray(node); {
	case err == nil:
		return r.addPlanes(node, about, multiscale{}, []*array{a})
	case !errors.Is(err, errNoArray):
		return err
	}
	children := slices.Concat(about.Plate.Wells, about.Well.Images)
	if len(children) == 0 {
		children = r.folders(node)
	}
	for _, c := range children {
		path := stored.Within(node, c.Path)
		before := len(r.pictures)
		if err := r.add(path); err != nil {
			return err
		}
		if before == len(r.pictures) && len(about.Well.Images) > 0 {
			return damaged("the image %s is missing", path)
		}
	}
	return nil
}

// folders lists those of a node that are Zarr, in the order of their numbers if they have any. Labels are no images.
func (r *reader) folders(node string) (children []child) {
	folder := r.folder(node)
	entries, _ := fs.ReadDir(r.fsys, folder) // then it holds no picture
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "labels" && Members(r.fsys, stored.Within(folder, entry.Name())) != nil {
			children = append(children, child{entry.Name()})
		}
	}
	slices.SortStableFunc(children, func(a, b child) int {
		i, _ := strconv.Atoi(a.Path)
		j, _ := strconv.Atoi(b.Path)
		return cmp.Compare(i, j)
	})
	return children
}

func (r *reader) folder(node string) string {
	if node == "" {
		return r.root
	}
	return stored.Within(r.root, node)
}
