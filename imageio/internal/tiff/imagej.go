package tiff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// Hyperstack is the shape of an ImageJ stack, in which the channel varies fastest and time slowest.
type Hyperstack struct{ Channels, Slices, Frames int }

// Images returns the number of planes.
func (h Hyperstack) Images() int { return h.Channels * h.Slices * h.Frames }

// Position returns the place of plane i, which counts from 0.
func (h Hyperstack) Position(i int) stored.Position {
	return stored.Position{Channel: i%h.Channels + 1, Slice: i/h.Channels%h.Slices + 1, Time: i/h.Channels/h.Slices + 1}
}

// Description returns the text by which ImageJ knows the shape, unless that is zero. A calibrated file is in micrometres,
// and has its slices that far apart unless that is 0.
func (h Hyperstack) Description(calibrated bool, spacing float64) string {
	text := "ImageJ=1.11a\n"
	if h.Images() > 0 {
		text += fmt.Sprintf("images=%d\nchannels=%d\nslices=%d\nframes=%d\n", h.Images(), h.Channels, h.Slices, h.Frames)
	} else if !calibrated {
		return ""
	}
	if h.Images() > h.Slices {
		text += "hyperstack=true\nmode=grayscale\n"
	}
	if calibrated {
		text += "unit=micron\n"
	}
	if calibrated && spacing > 0 {
		text += "spacing=" + strconv.FormatFloat(spacing, 'f', -1, 32) + "\n"
	}
	return text
}

// imageJ is the key=value lines of an ImageJ description.
type imageJ map[string]string

// parseImageJ returns nil for any other description.
func parseImageJ(description string) imageJ {
	if !strings.HasPrefix(description, "ImageJ=") && !strings.HasPrefix(description, "SCIFIO=") {
		return nil
	}
	keys := imageJ{}
	for line := range strings.Lines(description) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		keys[key] = value
	}
	return keys
}

// count returns a size, which is 1 if it is not given. Past the limit on pages, it stays just past it.
func (m imageJ) count(key string) int {
	n, _ := strconv.Atoi(m[key])
	return min(max(n, 1), stored.MaxPages+1)
}

func (m imageJ) hyperstack() Hyperstack {
	return Hyperstack{Channels: m.count("channels"), Slices: m.count("slices"), Frames: m.count("frames")}
}

// unitRatio returns the vertical unit over the horizontal one. It is NaN if they are not
// comparable, as in a kymograph.
func (m imageJ) unitRatio() float64 {
	if m["yunit"] == "" {
		return 1
	}
	return unitRatio(m["yunit"], m["unit"])
}

// series returns the calibration, which lies partly in the first directory. It is nil for any other description.
func (m imageJ) series(first *directory) *stored.Series {
	if m == nil {
		return nil
	}
	micrometres := func(key string) float64 { return unitRatio(cmp.Or(m[key], m["unit"]), "µm") }
	depth, _ := strconv.ParseFloat(m["spacing"], 64)
	return &stored.Series{Spacing: [3]float64{
		micrometres("unit") / first.real(tagXResolution), micrometres("yunit") / first.real(tagYResolution), micrometres("zunit") * depth,
	}}
}
