// Package tiff reads the structure of TIFF and BigTIFF files, with ImageJ's and OME's metadata,
// and writes the headers of float32 stacks.
package tiff

type tag uint16

const (
	tagNewSubfileType   tag = 254
	tagSubfileType      tag = 255
	tagWidth            tag = 256
	tagHeight           tag = 257
	tagBitsPerSample    tag = 258
	tagCompression      tag = 259
	tagPhotometric      tag = 262
	tagFillOrder        tag = 266
	tagDescription      tag = 270
	tagStripOffsets     tag = 273
	tagOrientation      tag = 274
	tagSamplesPerPixel  tag = 277
	tagRowsPerStrip     tag = 278
	tagStripByteCounts  tag = 279
	tagXResolution      tag = 282
	tagYResolution      tag = 283
	tagPlanar           tag = 284
	tagT4Options        tag = 292
	tagResolutionUnit   tag = 296
	tagPredictor        tag = 317
	tagColorMap         tag = 320
	tagTileWidth        tag = 322
	tagTileHeight       tag = 323
	tagTileOffsets      tag = 324
	tagTileByteCounts   tag = 325
	tagSubIFDs          tag = 330
	tagInkSet           tag = 332
	tagExtraSamples     tag = 338
	tagSampleFormat     tag = 339
	tagJPEGTables       tag = 347
	tagYCbCrSubsampling tag = 530
	tagImageDepth       tag = 32997
	tagMetaMorphPlanes  tag = 33629
	tagZeissSEM         tag = 34118
	tagZeissLSM         tag = 34412
	tagFEI              tag = 34682
	tagGDALNoData       tag = 42113
	tagDNGVersion       tag = 50706
	tagCanonRaw         tag = 50752
	tagNDPILens         tag = 65421
)

// fieldType is the type of a tag's values.
type fieldType uint16

const (
	typeASCII    fieldType = 2
	typeShort    fieldType = 3
	typeLong     fieldType = 4
	typeRational fieldType = 5
	typeFloat    fieldType = 11
	typeDouble   fieldType = 12
	typeLong8    fieldType = 16
)

// size returns the bytes in one value, or 0 for an unknown type.
func (t fieldType) size() int {
	sizes := [...]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
	if int(t) >= len(sizes) {
		return 0
	}
	return sizes[t]
}

// Photometric interpretations.
const (
	minIsWhite = 0
	minIsBlack = 1
	rgb        = 2
	palette    = 3
	separated  = 5
	yCbCr      = 6
)

// Sample formats.
const (
	formatUnsigned  = 1
	formatSigned    = 2
	formatFloat     = 3
	formatUndefined = 4
)
