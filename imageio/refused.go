package imageio

import "math"

func init() {
	const convert = "OME-TIFF, with Bio-Formats"
	for _, f := range []Format{
		{Name: "JPEG XL", ConvertTo: "PNG or TIFF", recognises: startsWith("\xff\x0a", "\x00\x00\x00\x0cJXL ")},
		{Name: "JPEG 2000", ConvertTo: "TIFF", recognises: startsWith("\xff\x4f\xff\x51", "\x00\x00\x00\x0cjP  ")},
		{Name: "JPEG XR", ConvertTo: "TIFF", recognises: startsWith("II\xbc\x01")},
		{Name: "Photoshop PSD", ConvertTo: "TIFF", recognises: startsWith("8BPS\x00")},
		{Name: "OpenEXR", ConvertTo: "float TIFF", recognises: startsWith("\x76\x2f\x31\x01")},
		{Name: "FITS", ConvertTo: "TIFF", recognises: startsWith("SIMPLE  =")},
		{Name: "NRRD", ConvertTo: "NIfTI or TIFF", recognises: startsWith("NRRD000")},
		{Name: "Olympus OIR", ConvertTo: convert, recognises: startsWith("OLYMPUSRAWFORMAT")},
		// The first bytes of these say nothing, or are those of a container that holds other things too.
		{Name: "Olympus OIB or OIF", Extensions: []string{".oib", ".oif"}, ConvertTo: convert},
		{Name: "Gatan DigitalMicrograph", Extensions: []string{".dm3", ".dm4"}, ConvertTo: convert},
		{Name: "Imaris", Extensions: []string{".ims"}, ConvertTo: convert},
		{Name: "Zeiss ZVI", Extensions: []string{".zvi"}, ConvertTo: convert},
		{Name: "Leica LOF", Extensions: []string{".lof"}, ConvertTo: "LIF, in LAS X"},
		{Name: "MIRAX", Extensions: []string{".mrxs"}, ConvertTo: "OME-Zarr, with bioformats2raw"},
	} {
		f.rank = math.MaxInt
		register(f)
	}
}
