package imageio

import (
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/heif"
)

func init() {
	// AVIF comes before HEIC, with which it shares the brand mif1.
	register(Format{Name: "AVIF", Extensions: []string{".avif"}, rank: 9, open: oneFile(heif.Pages), recognises: func(h head) bool {
		return h.has(4, "ftypavif", "ftypavis") || h.has(4, "ftypmif1") && strings.Contains(string(h[:min(len(h), 64)]), "avif")
	}})
	register(Format{Name: "HEIC", Extensions: []string{".heic", ".heif"}, rank: 10, open: oneFile(heif.Pages), recognises: func(h head) bool {
		return h.has(4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1")
	}})
}
