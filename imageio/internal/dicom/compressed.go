package dicom

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// undecodable returns the error for a transfer syntax that is not read.
func undecodable(syntax string) error {
	name := "the transfer syntax " + syntaxPrefix + syntax
	switch {
	case slices.Contains([]string{implicitSyntax, explicitSyntax, deflatedSyntax, bigEndianSyntax, baselineSyntax, extendedSyntax, losslessSyntax, firstOrderSyntax, rleSyntax}, syntax):
		return nil
	case syntax == ".4.80" || syntax == ".4.81":
		name = "JPEG-LS compression"
	case strings.HasPrefix(syntax, ".4.9") || strings.HasPrefix(syntax, ".4.20"):
		name = "JPEG 2000 compression"
	case !strings.HasPrefix(syntax, "."):
		name = fmt.Sprintf("the private transfer syntax %q", syntax)
	}
	return unsupportedCompression(name)
}

func unsupportedCompression(name string) error {
	return stored.Unsupported("DICOM with "+name, "uncompressed DICOM, with gdcmconv --raw")
}

const itemHeader = 8

// compressedFrames returns a block for each frame, which spans its fragments with their headers.
func (h *header) compressedFrames(l *stored.Layout, count int) ([]stored.Block, error) {
	width, height, samples, size, isRGB := l.Width, l.Height, l.Interleaved, l.Bits/8, l.Model == stored.RGB
	var decode func(dst, src []byte) error
	switch {
	case h.syntax == rleSyntax:
		decode = func(dst, src []byte) error { return decodeRLE(dst, src, samples, size) }
	case h.syntax == losslessSyntax || h.syntax == firstOrderSyntax:
		decode = func(dst, src []byte) error {
			return codec.LosslessJPEG(dst, src, image.Pt(width, height), samples, size)
		}
	case size == 1:
		decode = func(dst, src []byte) error { return codec.JPEG(dst, src, width, samples, isRGB) }
	default:
		return nil, unsupportedCompression("12-bit JPEG compression")
	}
	l.Decode = func(dst, src []byte) error { return codec.Explain("DICOM", decode(dst, joinFragments(src))) }
	blocks, err := h.groupFragments(count)
	if err == nil && (len(blocks) != count || slices.ContainsFunc(blocks, func(b stored.Block) bool { return b.Length < l.BlockBytes()/(3*codec.MaxJPEGRatio) })) {
		err = stored.TooShort(width, height)
	}
	return blocks, cmp.Or(err, stored.CheckMemory(l.BlockBytes()))
}

func (h *header) groupFragments(count int) (frames []stored.Block, err error) {
	// The first item is a table of offsets, which may be empty.
	for offset, nth := h.pixels.Offset, 0; ; nth++ {
		item, err := stored.Bytes(h.file, offset, min(itemHeader+2, max(itemHeader, h.file.Size()-offset)))
		if err != nil || string(item[:4]) != "\xfe\xff\x00\xe0" {
			return frames, err
		}
		length := itemHeader + int64(binary.LittleEndian.Uint32(item[4:]))
		switch starts := h.syntax == rleSyntax || count > 1 && string(item[itemHeader:]) == "\xff\xd8"; {
		case nth == 0:
		case nth == 1 || starts && len(frames) < count:
			frames = append(frames, stored.Block{Offset: offset, Length: length})
		default:
			frames[len(frames)-1].Length += length
		}
		offset += length
	}
}

// joinFragments drops the headers, in place.
func joinFragments(items []byte) []byte {
	joined := items[:0]
	for len(items) >= itemHeader {
		end := min(len(items), itemHeader+int(binary.LittleEndian.Uint32(items[4:])))
		joined, items = append(joined, items[itemHeader:end]...), items[end:]
	}
	return joined
}

// decodeRLE takes a segment of PackBits for each byte of a pixel, with a sample's highest first.
func decodeRLE(dst, src []byte, samples, size int) error {
	const headerBytes, mostSegments = 64, 15
	segments := samples * size
	if len(src) < headerBytes || segments > mostSegments || int(binary.LittleEndian.Uint32(src)) != segments {
		return errors.New("their segments do not fit the pixels")
	}
	return codec.Unshuffled(func(planes, src []byte) error {
		pixels := len(planes) / segments
		for i := range segments {
			start, place := int64(binary.LittleEndian.Uint32(src[4+4*i:])), i/size*size+size-1-i%size
			if err := codec.PackBits(planes[place*pixels:][:pixels], src[min(start, int64(len(src))):]); err != nil {
				return err
			}
		}
		return nil
	}, segments)(dst, src)
}
