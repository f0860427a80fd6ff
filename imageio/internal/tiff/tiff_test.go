package tiff

import (
	"bytes"
	"compress/lzw"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func TestOldStyleLZW(t *testing.T) {
	want := make([]byte, 5000) // enough for the codes to widen
	for i := range want {
		want[i] = byte(i * i / 7)
	}
	var packed bytes.Buffer
	w := lzw.NewWriter(&packed, lzw.LSB, 8)
	_, err := w.Write(want)
	got := make([]byte, len(want))
	if err := errors.Join(err, w.Close(), decodeLZW(got, packed.Bytes())); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the data differ, with error %v", err)
	}
}

func TestOMEPlacesOnlyThisFilesPlanes(t *testing.T) {
	o := parseOME(`<?xml version="1.0" encoding="ISO-8859-1"?>
<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="here"><Image><Pixels DimensionOrder="XYCZT"
 SizeC="3" SizeZ="2" SizeT="2" PhysicalSizeX="1" PhysicalSizeY="3" PhysicalSizeYUnit="` + "\xb5m" + `">
<Channel SamplesPerPixel="3"/>
<TiffData IFD="0" PlaneCount="2"><UUID>there</UUID></TiffData>
<TiffData IFD="0" PlaneCount="2" FirstT="1"><UUID>here</UUID></TiffData>
</Pixels></Image><Image><Pixels DimensionOrder="XYZCT" SizeC="1" SizeZ="1" SizeT="1" PhysicalSizeX="2" PhysicalSizeY="1">
<TiffData IFD="2" PlaneCount="9"/></Pixels></Image></OME>`)
	at := func(c, z, t int) stored.Position { return stored.Position{Channel: c, Slice: z, Time: t} }
	want := []omePlane{{at(1, 1, 2), 3, nil}, {at(1, 2, 2), 3, nil}, {at(1, 1, 1), 0.5, nil}, {}}
	alike := func(a, b omePlane) bool { return a.Position == b.Position && a.pixelAspect == b.pixelAspect }
	if got := o.planes(4); !slices.EqualFunc(got, want, alike) {
		t.Errorf("got %v, want %v", got, want)
	}
	if o.UUID = ""; !alike(o.planes(4)[0], omePlane{pixelAspect: 3}) {
		t.Errorf("a file that does not name itself gives %v", o.planes(4))
	}
}

func TestLimitsComeBeforeAllocation(t *testing.T) {
	for cause, c := range map[string]struct {
		side, compression, length uint64
		description               string
	}{
		"limit is 8 GiB":         {1 << 20, compressionZstd, 1 << 30, ""},
		"limit of 1048576 pages": {1, compressionNone, 1, "ImageJ=1\nimages=2000000"},
		"holds 2 of its 3 pages": {30000, compressionNone, 0, "ImageJ=1\nimages=3"},
	} {
		b := builder{data: []byte("II*\x00"), wordSize: 4}
		b.link()
		b.directory([]newField{
			number(tagWidth, typeLong, c.side), number(tagHeight, typeLong, c.side), number(tagBitsPerSample, typeShort, 8),
			number(tagCompression, typeShort, c.compression), {tagDescription, typeASCII, []byte(c.description + "\x00")},
			number(tagStripOffsets, typeLong, 1000), number(tagStripByteCounts, typeLong, c.length),
		})
		// Only the header exists, so nothing else can have been read.
		if _, err := Pages(bytes.NewReader(b.data), 2e9, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want one with %q", err, cause)
		}
	}
}
