package batch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// within returns path relative to dir, with forward slashes, if it lies below dir or is dir (".").
// Both are clean and absolute.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	if err != nil || rel == ".." || strings.HasPrefix(rel, ".."+string(filepath.Separator)) {
		return "", false
	}
	return filepath.ToSlash(rel), true
}

// absolute keeps the links in path, since names should read as they were typed,
// except where that would send ".." to the wrong folder.
func absolute(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil || !strings.Contains(path, "..") {
		return abs, err
	}
	typed, err := os.Stat(path)
	if cleaned, err2 := os.Stat(abs); err == nil && err2 == nil && os.SameFile(typed, cleaned) {
		return abs, nil
	}
	if !filepath.IsAbs(path) {
		wd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = wd + string(filepath.Separator) + path
	}
	last := strings.LastIndex(path, string(filepath.Separator)+".."+string(filepath.Separator))
	if last < 0 || filepath.Base(path) == ".." {
		return resolved(path), nil
	}
	return filepath.Join(resolved(path[:last+3]), path[last+3:]), nil
}

// resolved follows the links in an absolute path, as far as it exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// commonFolder returns the deepest folder that holds all of dirs, if they are on one drive.
func commonFolder(dirs []string) (string, bool) {
	root := dirs[0]
	for _, dir := range dirs {
		for {
			if _, ok := within(root, dir); ok {
				break
			}
			if root == filepath.Dir(root) {
				return "", false
			}
			root = filepath.Dir(root)
		}
	}
	return root, true
}

// holdsVisible reports whether dir has an entry that is not hidden.
func holdsVisible(dir string) bool {
	found := false
	eachEntry(dir, func(e fs.DirEntry) bool {
		found = !hidden(e.Name())
		return !found
	})
	return found
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

// eachEntry visits what can be read of dir, unsorted and in constant memory, until visit returns false.
func eachEntry(dir string, visit func(fs.DirEntry) bool) {
	f, err := os.OpenFile(dir, os.O_RDONLY|noBlock, 0)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	for err == nil {
		var entries []fs.DirEntry
		entries, err = f.ReadDir(64)
		for _, e := range entries {
			if !visit(e) {
				return
			}
		}
	}
}

// throughHidden reports whether a path with forward slashes has a hidden part.
func throughHidden(rel string) bool { return strings.Contains("/"+rel, "/.") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// location follows the links to a file's folder, since those can be pointed at another dataset.
func location(path string) rawName {
	if path == "" {
		return ""
	}
	return rawName(filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path)))
}
