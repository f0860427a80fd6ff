package imageio

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// writeVolume gives a number 100 z + 10 y + x, plus 1000 for each component, and a colour the bytes z, y and x.
func writeVolume(t *testing.T, format StackFormat, components ...string) string {
	path := filepath.Join(t.TempDir(), "volume"+format.Extension())
	v := Volume{Width: 5, Height: 3, Slices: 2, Components: components, Spacing: Spacing{0.25, 0.5, 2}, Calibrated: true}
	w := must(NewVolumeWriter(func(within string) (io.WriterAt, error) {
		check(t, os.MkdirAll(filepath.Dir(path+within), 0o755))
		file, err := os.Create(path + within)
		t.Cleanup(func() { check(t, file.Close()) })
		return file, err
	}, format, v))(t)
	for z := range v.Slices {
		for _, rows := range [][2]int{{1, 2}, {0, 1}} {
			if components == nil {
				check(t, w.WriteColours(z, rows[0], rows[1], 3, func(y int) (row []byte) {
					for x := range v.Width {
						row = append(row, byte(z), byte(y), byte(x))
					}
					return row
				}))
				continue
			}
			check(t, w.WriteRows(z, rows[0], rows[1], func(component, y int) (row []float32) {
				for x := range v.Width {
					row = append(row, float32(1000*component+100*z+10*y+x))
				}
				return row
			}))
		}
	}
	wantError(t, w.WriteRows(2, 0, 1, nil), "volume")
	return path
}

func TestVolumesKeepTheirCalibration(t *testing.T) {
	for _, format := range []StackFormat{TIFF, Zarr} {
		for _, components := range [][]string{nil, {"a"}, {"x", "y", "z"}} {
			file := must(Open(writeVolume(t, format, components...)))(t)
			if s := file.Series[0]; s.Spacing != (Spacing{0.25, 0.5, 2}) || s.Slices != 2 || components != nil && s.Channels != len(components) {
				t.Errorf("a %s of %q opens as %+v", format, components, s)
			}
			check(t, file.Close())
		}
	}
}

func TestImageJReadsVolumes(t *testing.T) {
	wantOutput(t, exec.Command("java", "-Djava.awt.headless=true", "-cp", fromEnvironment(t, "ORIENTPIPE_IMAGEJ"),
		"testdata/peers/Describe.java", writeVolume(t, TIFF, "x", "y", "z"), writeVolume(t, TIFF)),
		"32 bits [5, 3, 3, 2, 1] aspect 2.0 0.25 by 2.0 micron 0.0 1.0 2124.0",
		fmt.Sprint("24 bits [5, 3, 1, 2, 1] aspect 2.0 0.25 by 2.0 micron ", -1<<24, " ", -1<<24|1, " ", -1<<24|0x010204), // ARGB
	)
}
