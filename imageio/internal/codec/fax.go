package codec

import "errors"

// Fax is a variant of CCITT fax coding. It is decoded by runs and not by pixels, since some scanners write runs
// of no length, which later rows refer to.
type Fax struct {
	Width int
	// Marked rows start with an end-of-line code, as in Group 3. Relative ones refer to the row above, as in Group 4.
	// With both, a bit after the code says whether a row is relative. With neither, rows start on a byte.
	Marked, Relative bool
}

var errFax = errors.New("a code is wrong")

type faxReader struct {
	src   []byte
	bit   int
	runs  [2]*faxCodes
	modes *faxCodes
	err   error
}

func (r *faxReader) peek(bits int) (v int) {
	for i := r.bit / 8; i < r.bit/8+3; i++ {
		if v <<= 8; i < len(r.src) {
			v |= int(r.src[i])
		}
	}
	return v >> (24 - r.bit%8 - bits) & (1<<bits - 1)
}

func (r *faxReader) code(codes *faxCodes) int {
	c := codes[r.peek(longestFaxCode)]
	if r.bit += int(c.length); r.bit > 8*len(r.src) || c.length == 0 && r.bit+longestFaxCode > 8*len(r.src) {
		r.err = errEndsEarly
	} else if c.length == 0 {
		r.err = errFax
	}
	return int(c.index)
}

func (r *faxReader) run(colour int) (length int) {
	for {
		index := r.code(r.runs[colour%2])
		if index < 64 || r.err != nil {
			return length + index
		}
		length += 64 * (index - 63)
	}
}

// skipEndOfLine passes eleven or more zeros and a one, if they are there.
func (r *faxReader) skipEndOfLine() {
	if r.peek(11) == 0 {
		for r.peek(1) == 0 && r.bit < 8*len(r.src) {
			r.bit++
		}
		r.bit++
	}
}

// Decode fills dst with rows of one bit a pixel, in which black is 1.
func (f Fax) Decode(dst, src []byte) error {
	r := &faxReader{src: src}
	r.runs, r.modes = faxTables()
	clear(dst)
	var above, changes []int // the columns at which the colour changes, starting from white
	for rowBytes := (f.Width + 7) / 8; len(dst) >= rowBytes; dst = dst[rowBytes:] {
		relative := f.Relative
		if f.Marked {
			if r.skipEndOfLine(); relative {
				relative, r.bit = r.peek(1) == 0, r.bit+1
			}
		} else if !relative {
			r.bit = (r.bit + 7) &^ 7
		}
		if changes = changes[:0]; relative {
			changes = r.relativeRow(changes, above, f.Width)
		}
		for x := 0; !relative && x < f.Width && r.err == nil; changes = append(changes, x) {
			x += r.run(len(changes))
		}
		if r.err != nil {
			return r.err
		}
		if len(changes) > 0 && changes[len(changes)-1] > f.Width {
			return errFax
		}
		changes = append(changes, f.Width)
		for i := 1; i < len(changes); i += 2 {
			for x := changes[i-1]; x < changes[i]; x++ {
				dst[x/8] |= 0x80 >> (x % 8)
			}
		}
		above, changes = changes, above
	}
	return nil
}

func (r *faxReader) relativeRow(changes, above []int, width int) []int {
	reference := func(i int) int {
		if i >= len(above) {
			return width
		}
		return above[i]
	}
	for x, next := 0, 0; x < width && r.err == nil; {
		for next < 0 || len(changes) > 0 && reference(next) <= x {
			next += 2
		}
		switch mode := r.code(r.modes); mode {
		case passMode:
			x, next = reference(next+1), next+2
		case horizontalMode:
			first := x + r.run(len(changes))
			x = first + r.run(len(changes)+1)
			changes = append(changes, first, x)
		default:
			to := reference(next) + mode - sameColumnMode
			if to < x {
				r.err = errFax
			}
			if x, changes, next = to, append(changes, to), next+1; mode < sameColumnMode {
				next -= 2
			}
		}
	}
	return changes
}
