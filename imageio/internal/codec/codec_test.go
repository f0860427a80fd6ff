package codec

import (
	"bytes"
	"errors"
	"testing"
)

func TestPackBits(t *testing.T) {
	packed := []byte{0xfe, 7, 0x80, 2, 1, 2, 3, 0xff, 9}
	got := make([]byte, 8)
	if err := PackBits(got, packed); err != nil || !bytes.Equal(got, []byte{7, 7, 7, 1, 2, 3, 9, 9}) {
		t.Errorf("got %v, %v", got, err)
	}
	if err := PackBits(got, packed[:6]); !errors.Is(err, errEndsEarly) {
		t.Errorf("short data give %v", err)
	}
}

func TestFaxRowsReferToRunsOfNoLength(t *testing.T) {
	// The first row is white 2, black 0, white 3, black 3. The second turns black where the empty run did, as in libtiff.
	const bits = "001" + "0111" + "0000110111" + "001" + "1000" + "10" + "11"
	src, got := make([]byte, 4), make([]byte, 2)
	for i, bit := range bits {
		src[i/8] |= byte(bit-'0') << (7 - i%8)
	}
	if err := (Fax{Width: 8, Relative: true}).Decode(got, src); err != nil || !bytes.Equal(got, []byte{0b111, 0b111111}) {
		t.Errorf("got %08b, %v", got, err)
	}
}
