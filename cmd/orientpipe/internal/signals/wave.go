package signals

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// waveFormat is the start of a WAV file's "fmt " chunk.
type waveFormat struct {
	Encoding, Channels uint16
	Rate, ByteRate     uint32
	FrameBytes, Bits   uint16
}

const (
	waveInteger    = 1
	waveFloat      = 3
	waveExtensible = 0xfffe // the real encoding is at byte 24 of the chunk
)

// openWave reads the header of an integer or floating-point WAV: RIFF, its big-endian twin RIFX,
// or RF64 and BW64, which keep sizes over 4 GiB in a "ds64" chunk.
func openWave(r *io.SectionReader) (*Set, error) {
	const maxTrailer = 1 << 20 // of notes after the samples
	var head [8]byte
	if _, err := r.ReadAt(head[:], 0); err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	switch kind := string(head[:4]); kind {
	case "RIFX":
		order = binary.BigEndian
	case "RIFF", "RF64", "BW64":
	default:
		return nil, fmt.Errorf("this is a %q WAV file, and only RIFF, RIFX and RF64 are read", kind)
	}
	var f waveFormat
	var long struct{ File, Data int64 }
	for at := int64(12); at+8 <= r.Size(); {
		if _, err := r.ReadAt(head[:], at); err != nil {
			return nil, err
		}
		at += 8
		name, size, rest := string(head[:4]), int64(order.Uint32(head[4:])), r.Size()-at
		switch {
		case name != "data":
		case size == math.MaxUint32 && long.Data > 0:
			size = long.Data
		case size == 0 || size >= 0x7ffff000 && (size > rest || rest-size > maxTrailer):
			size = rest // a recorder that streams cannot know the size
		}
		if size > rest {
			return nil, fmt.Errorf("the WAV file is cut short: its %q chunk has %d of %d bytes", name, rest, size)
		}
		var err error
		switch chunk := io.NewSectionReader(r, at, size); name {
		case "ds64":
			err = binary.Read(chunk, order, &long)
		case "fmt ":
			if err = binary.Read(chunk, order, &f); err == nil && f.Encoding == waveExtensible {
				var extension [2]uint32
				var encoding uint32
				err = errors.Join(binary.Read(chunk, order, &extension), binary.Read(chunk, order, &encoding))
				f.Encoding = uint16(encoding)
			}
		case "data":
			return f.open(chunk, order)
		}
		if err != nil {
			return nil, errors.New("the WAV file's header is cut short")
		}
		at += size + size%2
	}
	return nil, errors.New("the WAV file has no samples")
}

// open scales integers to [-1, 1).
func (f waveFormat) open(data *io.SectionReader, order binary.ByteOrder) (*Set, error) {
	const pieceBytes = 1 << 18
	if f.Channels == 0 || f.Rate == 0 || f.FrameBytes == 0 || f.FrameBytes%f.Channels != 0 {
		return nil, errors.New("the WAV file's header is missing or damaged")
	}
	frame, width := int(f.FrameBytes), int(f.FrameBytes/f.Channels)
	var sample func(b []byte) float64
	switch {
	case f.Encoding == waveFloat && width == 4:
		sample = func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }
	case f.Encoding == waveFloat && width == 8:
		sample = func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }
	case f.Encoding == waveInteger && width == 1: // the only unsigned size
		sample = func(b []byte) float64 { return float64(b[0])/128 - 1 }
	case f.Encoding == waveInteger && width <= 8:
		high := 0 // where the bytes go in a 64-bit word
		if order == binary.LittleEndian {
			high = 8 - width
		}
		sample = func(b []byte) float64 {
			var word [8]byte
			if copy(word[high:], b[:width]); order == binary.LittleEndian {
				return float64(int64(binary.LittleEndian.Uint64(word[:]))) / (1 << 63)
			}
			return float64(int64(binary.BigEndian.Uint64(word[:]))) / (1 << 63)
		}
	default:
		return nil, fmt.Errorf("the WAV file is compressed (format %#x, %d bits): save it as PCM or floating point", f.Encoding, f.Bits)
	}
	read := func(channel, first int, dst []float64) error {
		var raw []byte
		for piece := range slices.Chunk(dst, pieceBytes/frame) {
			if _, err := data.ReadAt(buffer.Resize(&raw, len(piece)*frame), int64(first)*int64(frame)); err != nil {
				return err
			}
			for i := range piece {
				piece[i] = sample(raw[i*frame+channel*width:])
			}
			first += len(piece)
		}
		return nil
	}
	clock := &Clock{Label: "time (s)", Step: 1 / float64(f.Rate)}
	return &Set{Count: int(f.Channels), Clock: clock, length: int(data.Size() / int64(frame)), read: read}, nil
}
