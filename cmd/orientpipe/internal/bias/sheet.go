package bias

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

const mapsSuffix = ".decoders.png"

// sideBySide shows the middle of the first rotation: the photo, its map under every decoding, and the key.
func (e *experiment) sideBySide(ctx context.Context) (*image.RGBA, error) {
	const side = 256
	noise := e.Noise[e.shownNoise()]
	page, err := e.pool.Prepare(ctx, e.photo, nil, e.disturbance(noise, 0))
	if err != nil {
		return nil, err
	}
	area := image.Rect(-side/2, -side/2, side/2, side/2).Add(image.Pt(int(e.centreX), int(e.centreY))).Intersect(e.square)
	middle, err := raster.Crop(page.Picture(), area)
	if err != nil {
		return nil, err
	}
	photo, err := raster.Load(middle)
	if err != nil {
		return nil, err
	}
	grey, err := thumbnail.GreyPage(photo, area.Size(), visualize.AutoContrast(photo.Pix))
	if err != nil {
		return nil, err
	}
	tiles := []thumbnail.Tile{{Image: grey, Name: "the photo", Detail: "turned, with its noise"}}
	maps := make([]*image.RGBA, len(e.decodings))
	for i, d := range e.decodings {
		maps[i] = image.NewRGBA(area)
		tile := thumbnail.Tile{Image: maps[i], Name: d.Decoder, Detail: fmt.Sprint(d.Channels, " channels")}
		if d.Decoder == Control {
			tile.Detail = "the control"
		}
		tiles = append(tiles, tile)
	}
	// Every map has full saturation and the photo's own brightness, so they differ only in hue.
	full, brightness := slices.Repeat([]float32{1}, side), make([]float32, side)
	painter := visualize.Painter{Exposure: visualize.Exposure{Evidence: 1}}
	err = schedule.Each(ctx, e.scheduler(), schedule.Parts{Count: 1}, func(ctx context.Context, _ int) error {
		return e.decodeAll(ctx, page, area, visitor{wants: everyRow, take: func(which int, run raster.Run, _ *decoders.Decoder) {
			const darkest = 0.25
			for x := range run.Len() {
				brightness[x] = darkest + (1-darkest)*float32(grey.GrayAt(run.X+x-area.Min.X, run.Y-area.Min.Y).Y)/255
			}
			run.Coherence, run.Evidence = full[:run.Len()], brightness[:run.Len()]
			_ = painter.Hue(maps[which], run) // a decoded run has all its rows
		}})
	})
	tiles = append(tiles, thumbnail.Tile{Image: painter.Colormap.Legend(), Name: "the key"})
	return thumbnail.ContactSheet(fmt.Sprintf("%s at noise %v", e.name, noise), tiles, side), err
}
