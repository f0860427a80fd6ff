package regions_test

import (
	"fmt"
	"image"
	"log"

	"github.com/orientpipe/orientpipe/regions"
)

func Example() {
	cells, err := regions.Read("testdata/geojson/collection.geojson")
	if err != nil {
		log.Fatal(err)
	}
	// The labels are a mask for pipeline's Pool.Prepare, and their layers go in measure.Options.
	labels, err := regions.Fill(cells, image.Pt(256, 192))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cells[0].Name, cells[0].Class, len(labels.Layers()))
	// Output: box Stroma 2
}
