package signals

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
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

// parseWave reads integer and floating-point WAV. Integers are scaled to [-1, 1).
func parseWave(data []byte) (*Set, error) {
	if kind := string(data[:4]); kind != "RIFF" {
		return nil, fmt.Errorf("this is a %q WAV file, and only the usual RIFF kind is read", kind)
	}
	var f waveFormat
	for rest := data[12:]; len(rest) >= 8; {
		name, size := string(rest[:4]), int64(binary.LittleEndian.Uint32(rest[4:]))
		rest = rest[8:]
		if name == "data" && (size == 0 || size >= 0x7ffff000) { // a recorder that streams cannot know the size
			size = int64(len(rest))
		}
		if size > int64(len(rest)) {
			return nil, fmt.Errorf("the WAV file is cut short: its %q chunk has %d of %d bytes", name, len(rest), size)
		}
		switch chunk := rest[:size]; name {
		case "fmt ":
			if _, err := binary.Decode(chunk, binary.LittleEndian, &f); err != nil {
				return nil, errors.New("the WAV file's header is cut short")
			}
			if f.Encoding == waveExtensible && size >= 26 {
				f.Encoding = binary.LittleEndian.Uint16(chunk[24:])
			}
		case "data":
			return f.decode(chunk)
		}
		rest = rest[min(size+size%2, int64(len(rest))):]
	}
	return nil, errors.New("the WAV file has no samples")
}

func (f waveFormat) decode(data []byte) (*Set, error) {
	if f.Channels == 0 || f.Rate == 0 || f.FrameBytes == 0 || f.FrameBytes%f.Channels != 0 {
		return nil, errors.New("the WAV file's header is missing or damaged")
	}
	frame, width := int(f.FrameBytes), int(f.FrameBytes/f.Channels)
	var sample func(b []byte) float64
	switch {
	case f.Encoding == waveFloat && width == 4:
		sample = func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }
	case f.Encoding == waveFloat && width == 8:
		sample = func(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }
	case f.Encoding == waveInteger && width == 1: // the only unsigned size
		sample = func(b []byte) float64 { return float64(b[0])/128 - 1 }
	case f.Encoding == waveInteger && width <= 8:
		sample = func(b []byte) float64 {
			var bits uint64
			for _, v := range b[:width] {
				bits = bits>>8 | uint64(v)<<56
			}
			return float64(int64(bits)) / (1 << 63)
		}
	default:
		return nil, fmt.Errorf("the WAV file is compressed (format %#x, %d bits): save it as PCM or floating point", f.Encoding, f.Bits)
	}
	set := &Set{Clock: &Clock{Label: "time (s)", Step: 1 / float64(f.Rate)}}
	for channel := range int(f.Channels) {
		samples := make([]float64, len(data)/frame)
		for i := range samples {
			samples[i] = sample(data[i*frame+channel*width:])
		}
		set.Signals = append(set.Signals, Signal{Samples: samples})
	}
	return set, nil
}
