package bias

import (
	"image"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/raster"
)

func TestALargePhotoIsSampledAllOver(t *testing.T) {
	var s Settings
	s.Estimator, _ = estimator.Preset("default")
	if size := s.sampleSize(4000, 1200); size != image.Pt(4000, 1200) {
		t.Errorf("a photo whose disc is small is cut to %v", size)
	}
	photo := raster.NewPlane(2000, 1500)
	for i := range photo.Pix {
		photo.Pix[i] = float32(i)
	}
	mosaic, err := loadSample(photo, s.sampleSize(photo.Width, photo.Height))
	if err != nil || mosaic.Width != 1020 || mosaic.Height != 1020 {
		t.Fatalf("the mosaic is %d x %d: %v", mosaic.Width, mosaic.Height, err)
	}
	for at, from := range map[image.Point]image.Point{{102, 102}: {200, 150}, {510, 510}: {1000, 750}, {918, 102}: {1800, 150}, {1019, 1019}: {1901, 1451}} {
		if mosaic.At(at.X, at.Y) != photo.At(from.X, from.Y) {
			t.Errorf("the mosaic's %v is not the photo's %v", at, from)
		}
	}
	if s.AllPixels = true; s.sampleSize(2000, 1500) != image.Pt(2000, 1500) {
		t.Error("--all-pixels still samples")
	}
}
