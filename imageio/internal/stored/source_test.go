package stored

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
)

// pack stores integers one bit at a time, as the TIFF specification describes them.
func pack(n Number, values []*big.Int) []byte {
	data := make([]byte, (len(values)*n.Bits+7)/8)
	for i, v := range values {
		for b := range n.Bits {
			at := i*n.Bits + b
			data[at/8] |= byte(v.Bit(n.Bits-1-b)) << (7 - at%8)
		}
		if n.Bits%8 == 0 && !n.BigEndian {
			slices.Reverse(data[i*n.Bits/8 : (i+1)*n.Bits/8])
		}
	}
	return data
}

func readRow(n Number, data []byte, width int, request Request) (raster.Info, []float32, error) {
	src, err := Whole(bytes.NewReader(data), 0, width, 1, 1, n, Consecutive(Grey, 0, false)).Open(request)
	if err != nil {
		return raster.Info{}, nil, err
	}
	row := make([]float32, width)
	// In two parts, so that the second starts within a byte.
	err = errors.Join(src.Read(image.Rect(0, 0, 3, 1), row, 0), src.Read(image.Rect(3, 0, width, 1), row[3:], 0))
	return src.Info(), row, err
}

func TestIntegersOfEveryWidthKeepSmallDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for bits := 1; bits <= 64; bits++ {
		for _, n := range []Number{{Unsigned, bits, false, 0}, {Unsigned, bits, true, 0}, {Signed, bits, false, 0}, {Signed, bits, true, 0}} {
			values := make([]*big.Int, 13)
			for i := range values { // just inside the type's extreme
				step := big.NewInt(random.Int64N(1 << min(bits, 10)))
				values[i] = new(big.Int).Lsh(big.NewInt(1), uint(bits))
				if values[i].Sub(values[i], step).Sub(values[i], big.NewInt(1)); n.Kind == Signed {
					values[i].Lsh(big.NewInt(-1), uint(bits-1)).Add(values[i], step)
				}
			}
			info, row, err := readRow(n, pack(n, values), len(values), Request{Labels: true})
			if err != nil || info.Unit != 1 || bits <= 24 && !info.Narrow || bits > 25 && info.Narrow {
				t.Fatalf("%+v gives %+v, %v", n, info, err)
			}
			offset, _ := big.NewFloat(info.Offset).Int(nil)
			for i, s := range row {
				if got := new(big.Int).Add(offset, big.NewInt(int64(s))); got.Cmp(values[i]) != 0 {
					t.Fatalf("%+v: %v came back as %v", n, values[i], got)
				}
			}
		}
	}
}

func littleEndian(t *testing.T, values any) []byte {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestLabelsAreExactOrRefused(t *testing.T) {
	n := Number{Kind: Unsigned, Bits: 32}
	for _, labels := range [][]uint32{{0, 1, 2, 1 << 24}, {0, 0, 0, math.MaxUint32}, {0, 3e9 + 1, 3e9 + 2, 3e9 + 77}, {0, 0, 0, 0}} {
		info, row, err := readRow(n, littleEndian(t, labels), 4, Request{Labels: true})
		for i, want := range labels {
			if err != nil || info.Offset+info.Unit*float64(row[i]) != float64(want) {
				t.Fatalf("%v came back as %v with %+v and error %v", labels, row, info, err)
			}
		}
	}
	if _, _, err := readRow(n, littleEndian(t, []uint32{1, 2, 3e9 + 1, 3e9 + 2}), 4, Request{Labels: true}); !errors.Is(err, errInexact) {
		t.Errorf("labels that float32 would merge give %v", err)
	}
}

func TestWildPixelsDoNotFlattenFloat64(t *testing.T) {
	for _, c := range []struct{ level, step float64 }{{0, 0.1}, {3e9, 0.1}, {0, 1e-200}, {-1e200, 1e191}, {1e-310, 1e-315}} {
		values := make([]float64, 10000)
		for i := range values {
			values[i] = c.level + c.step*float64(i%100)
		}
		values[100], values[101], values[102] = -math.MaxFloat64, math.NaN(), math.Inf(1)
		clear(values[3000:])
		info, row, err := readRow(Number{Kind: Float, Bits: 64}, littleEndian(t, values), len(values), Request{})
		if err != nil {
			t.Fatal(err)
		}
		for i := 1; i < 100; i++ {
			if step := info.Unit * float64(row[i]-row[i-1]); !(math.Abs(step/c.step-1) < 1e-3) {
				t.Fatalf("%+v: step %d is %v with %+v", c, i, step, info)
			}
		}
	}
}

// countedTiles returns a compressed layout in which every sample of tile i is i+1.
func countedTiles(across, down, side int, decodes *atomic.Int64) *Layout {
	l := &Layout{
		Width: across * side, Height: down * side, BlockWidth: side, BlockHeight: side, Interleaved: 1,
		Bits: 8, Colour: Consecutive(Grey, 0, false),
		Decode: func(dst, src []byte) error {
			decodes.Add(1)
			dst[0] = src[0]
			for n := 1; n < len(dst); n *= 2 {
				copy(dst[n:], dst[:n])
			}
			return nil
		},
	}
	var file []byte
	for i := range across * down {
		file, l.Blocks = append(file, byte(i+1)), append(l.Blocks, Block{int64(i), 1})
	}
	l.File = bytes.NewReader(file)
	return l
}

// readAtOnce has several goroutines read a column through each of some tiles.
func readAtOnce(t *testing.T, s *source, tiles func(worker int) []int) {
	var workers sync.WaitGroup
	l := s.layout
	for worker := range 6 {
		workers.Go(func() {
			got := make([]float32, l.BlockHeight)
			for _, tile := range tiles(worker) {
				x, y := tile%l.across()*l.BlockWidth+worker, tile/l.across()*l.BlockHeight
				err := s.Read(image.Rect(x, y, x+1, y+len(got)), got, 1)
				if want := float32(tile + 1); err != nil || slices.Min(got) != want || slices.Max(got) != want {
					t.Errorf("tile %d holds %v to %v, with error %v", tile, slices.Min(got), slices.Max(got), err)
				}
			}
		})
	}
	workers.Wait()
}

func TestEachTileIsDecodedOnce(t *testing.T) {
	var decodes atomic.Int64
	readAtOnce(t, newSource(countedTiles(8, 8, 64, &decodes), Request{}), func(int) []int { return rand.New(rand.NewPCG(1, 1)).Perm(64) })
	if decodes.Load() != 64 {
		t.Errorf("64 tiles took %d decodes", decodes.Load())
	}
}

func TestScatteredReadsStayWithinTheCache(t *testing.T) {
	var decodes atomic.Int64
	s := newSource(countedTiles(4, 25, 1024, &decodes), Request{})
	readAtOnce(t, s, func(worker int) []int { return rand.New(rand.NewPCG(uint64(worker), 1)).Perm(100)[:40] })
	var held int64
	for _, e := range s.cache.entries {
		held += int64(cap(e.data))
	}
	if memory := s.layout.Memory(); held > memory || memory > 64<<20 {
		t.Errorf("the cache holds %d bytes, and declared %d", held, memory)
	}
}

func TestUnwrittenTilesAreMissing(t *testing.T) {
	l := countedTiles(2, 1, 1, new(atomic.Int64))
	l.Blocks[0] = Block{}
	for range 2 {
		got, err := raster.Load(newSource(l, Request{}))
		if err != nil || !math.IsNaN(float64(got.Pix[0])) || got.Pix[1] != 2 {
			t.Errorf("got %v, %v", got, err)
		}
		l.Decode = nil
	}
}

func TestNarrowReadsOfWideRows(t *testing.T) {
	const width, height = 50000, 12
	data := make([]byte, width*height)
	for i := range data {
		data[i] = byte(i % 251)
	}
	s := newSource(Whole(bytes.NewReader(data), 0, width, height, 1, Number{Bits: 8}, Consecutive(Grey, 0, false)), Request{})
	for _, r := range []image.Rectangle{image.Rect(49990, 2, width, height), image.Rect(3, 1, width, height)} {
		got := make([]float32, r.Dx()*r.Dy())
		if err := s.Read(r, got, r.Dx()); err != nil {
			t.Fatal(err)
		}
		for i, v := range got {
			if want := data[(r.Min.Y+i/r.Dx())*width+r.Min.X+i%r.Dx()]; v != float32(want) {
				t.Fatalf("sample %d of %v is %v, want %v", i, r, v, want)
			}
		}
	}
}
