package heif

import (
	"cmp"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// item is a picture, or a part of one.
type item struct {
	id   int
	kind string
	// serves says that it is hidden, or is a thumbnail, a tile, an alpha plane or the like.
	serves bool
	// size is what is coded, and crop what of it is shown, before the orientation.
	size        image.Point
	crop        image.Rectangle
	orientation stored.Orientation
	depth       int
	grey        bool
	colours     colours
	// first is the first of the tiles that it is made from, or nil.
	first *item
	// properties count from 1 in the container's. flags is where the file says whether it is hidden.
	properties []int
	flags      int64
}

type property struct {
	kind string
	fields
}

type container struct {
	items   []*item
	primary int
	// primaryField is where the file says which that is.
	primaryField stored.Block
	properties   []property
	// meta is the content of the box that lists the items, and last the file's last box.
	meta, last stored.Block
}

func (c *container) parse(meta fields) {
	byID := map[int]*item{}
	find := func(id int) *item {
		if byID[id] == nil {
			byID[id] = &item{id: id, orientation: 1, depth: 8, colours: jpegColours}
			c.items = append(c.items, byID[id])
		}
		return byID[id]
	}
	meta.version()
	for kind, box := range meta.boxes {
		switch kind {
		case "pitm":
			version, _ := box.version()
			c.primaryField = stored.Block{Offset: box.offset, Length: int64(min(len(box.data), idSize(version, 1)))}
			c.primary = box.int(idSize(version, 1))
		case "iinf":
			version, _ := box.version()
			box.take(idSize(version, 1))
			for _, entry := range box.boxes {
				version, flags := entry.version()
				flagsEnd := entry.offset
				it := find(entry.int(idSize(version, 3)))
				it.flags = flagsEnd - 1
				entry.take(2)
				it.kind, it.serves = string(entry.take(4).data), it.serves || flags&1 != 0
			}
		case "iref":
			readReferences(box, find)
		case "iprp":
			c.readProperties(box, find)
		}
	}
}

func readReferences(box fields, find func(int) *item) {
	version, _ := box.version()
	size := idSize(version, 1)
	for kind, reference := range box.boxes {
		from := find(reference.int(size))
		from.serves = from.serves || kind == "thmb" || kind == "auxl"
		for reference.take(2); kind == "dimg" && from.kind != "tmap" && len(reference.data) >= size; {
			part := find(reference.int(size))
			from.first, part.serves = cmp.Or(from.first, part), true
		}
	}
}

func (c *container) readProperties(box fields, find func(int) *item) {
	for kind, list := range box.boxes {
		if kind == "ipco" {
			for kind, content := range list.boxes {
				c.properties = append(c.properties, property{kind, content})
			}
			continue
		}
		version, flags := list.version()
		for list.take(4); kind == "ipma" && len(list.data) > 0; {
			it, size := find(list.int(idSize(version, 1))), 1+flags&1
			for range list.int(1) {
				if index := list.int(size) & (1<<(8*size-1) - 1); index > 0 && index <= len(c.properties) {
					it.properties = append(it.properties, index)
					it.apply(c.properties[index-1].kind, c.properties[index-1].fields)
				}
			}
		}
	}
}

// The orientation that results from each one by a quarter turn counter-clockwise, and by swapping top and bottom.
var turned, flipped = [...]stored.Orientation{1: 8, 5, 6, 7, 4, 1, 2, 3}, [...]stored.Orientation{1: 4, 3, 2, 1, 8, 7, 6, 5}

func (it *item) apply(kind string, f fields) {
	switch kind {
	case "ispe":
		f.version()
		it.size = image.Pt(f.int(4), f.int(4))
	case "pixi":
		f.version()
		it.grey, it.depth = f.int(1) == 1, f.int(1)
	case "colr":
		if string(f.take(4).data) == "nclx" {
			f.take(4)
			it.colours = colours{matrix: f.int(2), fullRange: f.int(1)&0x80 != 0, stated: true}
		}
	case "clap":
		var v [4]float64
		for i := range v {
			v[i] = float64(int32(f.int(4))) / float64(f.int(4))
		}
		corner := image.Pt(int(math.Floor(v[2]+(float64(it.size.X)-v[0])/2)), int(math.Floor(v[3]+(float64(it.size.Y)-v[1])/2)))
		it.crop = image.Rectangle{corner, corner.Add(image.Pt(int(math.Round(v[0])), int(math.Round(v[1]))))}
	case "irot":
		for range f.int(1) & 3 {
			it.orientation = turned[it.orientation]
		}
	case "imir":
		if it.orientation = flipped[it.orientation]; f.int(1)&1 == 1 { // left and right instead
			it.orientation = turned[turned[it.orientation]]
		}
	}
}
