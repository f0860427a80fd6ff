package lettering

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/flopp/go-findfont"
	"golang.org/x/image/font/sfnt"
	plotfont "gonum.org/v1/plot/font"
)

// Our own typeface has Latin, Greek and Cyrillic letters. Those of the system stand in for the rest.

// FontFor returns a font that has all of a text's letters, or else ours and false.
func FontFor(text string, size plotfont.Length) (plotfont.Font, bool) {
	ours := Sans(size)
	if covers(plotfont.DefaultCache.Lookup(ours, size).Face, text) {
		return ours, true
	}
	for _, face := range systemFaces() {
		if covers(face.Face, text) {
			face.Font.Size = size
			return face.Font, true
		}
	}
	return ours, false
}

func covers(face *sfnt.Font, text string) bool {
	var buffer sfnt.Buffer
	return !strings.ContainsFunc(text, func(r rune) bool {
		if r <= unicode.MaxASCII || r == unicode.ReplacementChar {
			return false
		}
		glyph, err := face.GlyphIndex(&buffer, r)
		return glyph == 0 || err != nil
	})
}

// systemFaces returns the first face of some large font files, since those have the most letters. Their files stay open.
var systemFaces = sync.OnceValue(func() (faces plotfont.Collection) {
	const leastBytes, most = 1 << 20, 32
	paths := findfont.List()
	rank := func(path string) int { // plain sans-serif ones first
		path = strings.ToLower(path)
		return strings.Count(path, "bold") + strings.Count(path, "serif") + strings.Count(path, "italic") + 9*strings.Count(path, "lastresort") -
			strings.Count(path, "cjk") - strings.Count(path, "unicode") - strings.Count(path, "goth")
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.Size() < leastBytes || len(faces) == most {
			continue
		}
		if face := firstFace(path); face != nil {
			faces = append(faces, plotfont.Face{Font: plotfont.Font{Typeface: plotfont.Typeface(path)}, Face: face})
		}
	}
	plotfont.DefaultCache.Add(faces)
	return faces
})

func firstFace(path string) *sfnt.Font {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	if collection, err := sfnt.ParseCollectionReaderAt(file); err == nil {
		if face, err := collection.Font(0); err == nil {
			return face
		}
	}
	_ = file.Close() // it was only read
	return nil
}
