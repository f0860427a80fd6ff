package decoders_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/raster"
)

var counts = []int{3, 4, 5, 7, 8, 9, 15, 30, 31}

// decoded is a decoder's output for some vectors.
type decoded struct {
	raster.Run
	*decoders.Decoder
	n int
}

func decode(t *testing.T, spec string, vectors ...[]float64) decoded {
	t.Helper()
	n := len(vectors[0])
	decoder, err := decoders.New(spec, n)
	if err != nil {
		t.Fatal(err)
	}
	rows := raster.NewRows(n, len(vectors))
	for i, c := range vectors {
		for j, v := range c {
			rows.Row(j)[i] = float32(v)
		}
	}
	run, err := decoder.Decode(rows, len(vectors), true)
	if err != nil {
		t.Fatal(err)
	}
	return decoded{run, decoder, n}
}

// off returns how far vector i's value is from x, in spacings.
func (d decoded) off(i int, x float64) float64 {
	return math.Abs(math.Remainder(float64(d.Orientation[i])*float64(d.n)/180-x, float64(d.n)))
}

// mixtures returns vectors like those of real pixels: a broad mode, and some clutter.
func mixtures(n, count int) [][]float64 {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	vectors := make([][]float64, count)
	for i := range vectors {
		vectors[i] = make([]float64, n)
		mode, spread, clutter := random.Float64()*float64(n), random.Float64(), random.Float64()*0.7
		for range 12 {
			x, weight := mode+spread*random.NormFloat64(), random.Float64()
			if random.Float64() < clutter {
				x = random.Float64() * float64(n)
			}
			for j, v := range oracle.Encode(x, n) {
				vectors[i][j] += weight * v
			}
		}
	}
	return vectors
}

func singles(n int) (values []float64, vectors [][]float64) {
	for x := 0.0; x < float64(n); x += 0.125 {
		values, vectors = append(values, x), append(vectors, oracle.Encode(x, n))
	}
	return values, vectors
}

func scaled(vectors [][]float64, factor float64) [][]float64 {
	result := make([][]float64, len(vectors))
	for i, c := range vectors {
		for _, v := range c {
			result[i] = append(result[i], v*factor)
		}
	}
	return result
}

func TestConformance(t *testing.T) {
	for _, n := range counts {
		var table *oracle.Table
		if n > 3 {
			table = (*oracle.Table)(decoders.NewFlowTable(n))
		}
		for _, kind := range decoders.Kinds() {
			t.Run(fmt.Sprint(kind.Name, "/", n), func(t *testing.T) {
				vectors := mixtures(n, 203)
				reference, ok := oracle.Decoders(table)[kind.Name]
				if !ok {
					t.Fatal("add this decoder's formula to internal/oracle")
				}
				matchesOracle(t, kind.Name, vectors, reference)
				isInvariant(t, kind.Name, vectors)
				handlesExtremes(t, kind.Name, n)
			})
		}
	}
}

func matchesOracle(t *testing.T, name string, vectors [][]float64, reference func([]float64) oracle.Result) {
	got, misses := decode(t, name, vectors...), 0
	for i, c := range vectors {
		want := reference(c)
		if !(got.off(i, want.Value) < 0.005 && math.Abs(float64(got.Coherence[i])-want.Coherence) < 0.002) {
			misses++ // a near tie between two modes may go either way
		}
		if o := got.Orientation[i]; !(o >= -90 && o < 90) {
			t.Fatalf("orientation %v is out of range", o)
		}
		if math.Abs(float64(got.Mass()[i])/oracle.Sum(c)-1) > 1e-5 {
			t.Fatalf("the mass is %v, want %v", got.Mass()[i], oracle.Sum(c))
		}
	}
	if misses > len(vectors)/50 {
		t.Errorf("%d of %d vectors differ from the oracle", misses, len(vectors))
	}
}

func isInvariant(t *testing.T, name string, vectors [][]float64) {
	plain := decode(t, name, vectors...)
	for _, factor := range []float64{0x1p-90, 0x1p+100} {
		got := decode(t, name, scaled(vectors, factor)...)
		for i := range vectors {
			if got.off(i, float64(plain.Orientation[i])*float64(got.n)/180) > 1e-4 {
				t.Fatalf("scaling by %g turns %v into %v", factor, plain.Orientation[i], got.Orientation[i])
			}
		}
	}
	for i := 0; i < len(vectors); i += 29 {
		if alone := decode(t, name, vectors[i]); alone.Orientation[0] != plain.Orientation[i] {
			t.Fatalf("a vector gives %v alone, and %v among others", alone.Orientation[0], plain.Orientation[i])
		}
	}
}

func handlesExtremes(t *testing.T, name string, n int) {
	uniform := make([]float64, n)
	for j := range uniform {
		uniform[j] = 1
	}
	got := decode(t, name, make([]float64, n), uniform, oracle.Encode(1, n))
	if o, c := float64(got.Orientation[0]), float64(got.Coherence[0]); !math.IsNaN(o) || !math.IsNaN(c) || got.Mass()[0] != 0 {
		t.Errorf("no evidence gives orientation %v, coherence %v and mass %v", o, c, got.Mass()[0])
	}
	if math.IsNaN(float64(got.Orientation[1])) || !(got.Coherence[1] < 1e-4) {
		t.Errorf("a uniform vector gives orientation %v and coherence %v", got.Orientation[1], got.Coherence[1])
	}
	if !(got.off(2, 1) < 1e-4 && got.Coherence[2] > 0.9) {
		t.Errorf("a channel's centre gives orientation %v and coherence %v", got.Orientation[2], got.Coherence[2])
	}
}

func TestBadNames(t *testing.T) {
	for spec, want := range map[string]string{
		"harmonc": "deneve[:K], flow, flow-plain, harmonic, localmax, maxr2, ml, vector",
		"ml:3":    "takes no step count", "deneve:x": "whole number", "deneve:-1": "whole number", "deneve:1001": "0 to 1000",
	} {
		if _, err := decoders.New(spec, 7); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v does not say %q", spec, err, want)
		}
	}
	if _, err := decoders.New("ml", 2); err == nil {
		t.Error("two channels are accepted")
	}
}

func TestDecodeTakesPlainSlicesAndRefusesShortOnes(t *testing.T) {
	const n, width = 7, 5
	vectors, plain := mixtures(n, width), raster.Rows{Data: make([]float32, n*width), Count: n, Stride: width}
	for i := range plain.Data {
		plain.Data[i] = float32(vectors[i%width][i/width])
	}
	for _, kind := range decoders.Kinds() {
		want := decode(t, kind.Name, vectors...)
		decoder, _ := decoders.New(kind.Name, n)
		if got, err := decoder.Decode(plain, width, true); err != nil || !slices.Equal(got.Orientation, want.Orientation) {
			t.Errorf("%s gives %v, want %v (error: %v)", kind.Name, got.Orientation, want.Orientation, err)
		}
		for _, bad := range []raster.Rows{{}, {Data: plain.Data[:34], Count: n, Stride: width}, {Data: plain.Data, Count: 6, Stride: width}} {
			if _, err := decoder.Decode(bad, width, false); err == nil {
				t.Errorf("%s decodes %d rows in %d samples", kind.Name, bad.Count, len(bad.Data))
			}
		}
	}
}
