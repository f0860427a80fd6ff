package imageio

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// NIfTI and Analyze may keep the header in NAME.hdr, and the samples in NAME.img.

// partner returns the other file of a pair, with the extension to in place of from, or "" if there is none.
func partner(fsys fs.FS, name, from, to string) string {
	name = strings.TrimSuffix(name, ".gz")
	if extension := filepath.Ext(name); strings.EqualFold(extension, from) {
		for _, other := range []string{to, strings.ToUpper(to), to + ".gz"} {
			if _, err := fs.Stat(fsys, strings.TrimSuffix(name, extension)+other); err == nil {
				return strings.TrimSuffix(name, extension) + other
			}
		}
	}
	return ""
}

// headerOf returns the file by which the samples in another are opened, which is mostly itself.
func headerOf(fsys fs.FS, name string) string {
	return cmp.Or(partner(fsys, name, ".img", ".hdr"), name)
}

// Companions returns the further files that Open needs for a path, as it does for a NIfTI .hdr and its .img.
func Companions(path string) []string {
	if other := cmp.Or(partner(hostFS{}, path, ".hdr", ".img"), partner(hostFS{}, path, ".img", ".hdr")); other != "" {
		return []string{other}
	}
	return nil
}

func openSamples(header entry) (entry, error) {
	name := partner(header.fsys, header.name, ".hdr", ".img")
	if name == "" {
		return header, errors.New("its pixels are in an .img file of the same name, which is missing")
	}
	in, err := openEntry(header.fsys, name)
	if err != nil {
		return in, fmt.Errorf("its .img file: %w", err)
	}
	if header.keep(in.Closer); strings.HasSuffix(name, ".gz") {
		in.SectionReader = gunzipped(in.SectionReader)
	}
	return in, nil
}
