package deflate

import (
	"bytes"
	"compress/flate"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// roundTrip codes each piece as a block of its own, and decodes with the standard library.
func roundTrip(t *testing.T, e *Encoder, sampled bool, pieces ...[]byte) {
	t.Helper()
	var stream []byte
	var sum Adler
	for _, piece := range pieces {
		var counts Counts
		if counts.Add(piece); sampled {
			counts = Counts{7: 1 << 20}
			counts.AllowAll()
		}
		e.Start(stream, &counts)
		e.Write(piece)
		stream = e.Finish()
		var own Adler
		own.Add(piece)
		sum.Join(own)
	}
	want := slices.Concat(pieces...)
	got, err := io.ReadAll(flate.NewReader(bytes.NewReader(append(stream, 1, 0, 0, 0xff, 0xff))))
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%d bytes came back as %d others, with error %v", len(want), len(got), err)
	}
	if sum.Value() != adler32.Checksum(want) {
		t.Fatalf("the checksum of %d bytes is %x, want %x", len(want), sum.Value(), adler32.Checksum(want))
	}
}

func TestRunsOfEveryLength(t *testing.T) {
	var data []byte
	for n := 1; n < 3*maxRun; n++ {
		data = append(data, bytes.Repeat([]byte{byte(n)}, n)...)
	}
	roundTrip(t, new(Encoder), false, data, []byte{0xff}, bytes.Repeat([]byte{0xff}, 1<<17))
	roundTrip(t, new(Encoder), true, data)
}

// Fibonacci counts make the deepest Huffman tree.
func TestSkewedCountsKeepCodesShort(t *testing.T) {
	var data []byte
	for symbol, a, b := 0, 1, 1; symbol < 24; symbol, a, b = symbol+1, b, a+b {
		data = append(data, bytes.Repeat([]byte{byte(symbol)}, a)...)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })
	roundTrip(t, new(Encoder), false, data)
}

func TestRandomData(t *testing.T) {
	random, e := rand.New(rand.NewPCG(2, 2)), new(Encoder)
	for trial := range 100 {
		data, spread := make([]byte, 2+random.IntN(3000)), random.ExpFloat64()*float64(trial)
		for i := range data {
			data[i] = byte(int(random.NormFloat64() * spread / 4))
		}
		cut := 1 + random.IntN(len(data)-1)
		roundTrip(t, e, trial%3 == 0, data[:cut], data[cut:])
	}
}
