package imageio

import (
	"math"
	"strings"
)

func init() {
	for _, f := range []Format{
		// AVIF comes before HEIC, with which it shares the brand mif1.
		{Name: "AVIF", Extensions: []string{".avif"}, ConvertTo: "PNG or TIFF", recognises: func(h head) bool {
			return h.has(4, "ftypavif", "ftypavis") || h.has(4, "ftypmif1") && strings.Contains(string(h), "avif")
		}},
		{Name: "HEIC", Extensions: []string{".heic", ".heif"}, ConvertTo: "PNG or TIFF", recognises: func(h head) bool {
			return h.has(4, "ftyphei", "ftyphev", "ftypmif1", "ftypmsf1")
		}},
		{Name: "JPEG XL", ConvertTo: "PNG or TIFF", recognises: startsWith("\xff\x0a", "\x00\x00\x00\x0cJXL ")},
		{Name: "JPEG 2000", ConvertTo: "TIFF", recognises: startsWith("\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  ")},
		{Name: "Photoshop PSD", ConvertTo: "TIFF", recognises: startsWith("8BPS\x00")},
		{Name: "OpenEXR", ConvertTo: "float TIFF", recognises: startsWith("\x76\x2f\x31\x01")},
		{Name: "Zeiss CZI", ConvertTo: "OME-TIFF", recognises: startsWith("ZISRAWFILE")},
		{Name: "Nikon ND2", ConvertTo: "OME-TIFF", recognises: startsWith("\xda\xce\xbe\x0a")},
		{Name: "Leica LIF", ConvertTo: "OME-TIFF", recognises: func(h head) bool { return h.has(0, "\x70\x00\x00\x00") && h.has(8, "\x2a") }},
	} {
		f.rank = math.MaxInt
		register(f)
	}
}
