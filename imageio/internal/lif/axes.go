package lif

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/units"
)

type axis struct {
	DimID            int    `xml:",attr"`
	NumberOfElements int    `xml:",attr"`
	Origin           string `xml:",attr"`
	Length           string `xml:",attr"`
	Unit             string `xml:",attr"`
	BytesInc         int64  `xml:",attr"`
}

// The values of DimID.
const alongX, alongY, alongZ, alongTime, alongEmission, alongExcitation, alongTiles = 1, 2, 3, 4, 5, 9, 10

// step returns the distance between elements in micrometres, with its sign, or NaN.
func (a axis) step() float64 {
	length, _ := strconv.ParseFloat(a.Length, 64)
	return length / float64(a.NumberOfElements-1) * units.Micrometres(a.Unit)
}

// axes are counted through together, the first fastest.
type axes []axis

func (all axes) count() int {
	count := int64(1)
	for _, a := range all {
		count = stored.Product(count, int64(a.NumberOfElements))
	}
	return int(min(count, stored.MaxPages+1))
}

// each visits every axis with its own part of an index.
func (all axes) each(index int, visit func(axis, int)) {
	for _, a := range all {
		visit(a, index%a.NumberOfElements)
		index /= a.NumberOfElements
	}
}

func (all axes) offset(index int) (bytes int64) {
	all.each(index, func(a axis, i int) { bytes += int64(i) * a.BytesInc })
	return bytes
}

// names returns the wavelengths of a sweep, each for so many channels. A file has no other names for its channels.
func (all axes) names(channels int) (names []string) {
	for i := 0; len(all) > 0 && i < all.count()*channels; i++ {
		var parts []string
		all.each(i/channels, func(a axis, i int) {
			origin, _ := strconv.ParseFloat(a.Origin, 64)
			if nm := 1000 * (origin*units.Micrometres(a.Unit) + float64(i)*a.step()); nm > 0 {
				parts = append(parts, fmt.Sprintf("%.4g nm", nm))
			}
		})
		names = append(names, strings.Join(parts, " and "))
	}
	return names
}
