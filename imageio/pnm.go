package imageio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Format{
		Name: "PGM, PPM", Extensions: []string{".pbm", ".pgm", ".ppm", ".pnm"}, rank: 7,
		recognises: isPNM, open: oneFile(pnmPages),
	})
}

const pnmSpace = " \t\r\n\v\f"

var errPNMNumber = errors.New("damaged PGM or PPM: a number is missing or out of range")

// isPNM asks for a whole header's start, since plain text too can begin with "P1 ".
func isPNM(h head) bool {
	head := string(h)
	if len(head) < 3 || head[0] != 'P' || head[1] < '1' || head[1] > '6' || !strings.Contains(pnmSpace, head[2:3]) {
		return false
	}
	s := pnmScanner{in: bufio.NewReader(strings.NewReader(head[2:]))}
	s.number(math.MaxInt32, false)
	s.number(math.MaxInt32, false)
	return !errors.Is(s.err, errPNMNumber)
}

// pnmScanner reads the numbers of a Netpbm file. The first failure stays in err.
type pnmScanner struct {
	in     *bufio.Reader
	offset int64
	err    error
}

// next returns the next byte that is not in a comment.
func (s *pnmScanner) next() (byte, error) {
	for comment := false; ; {
		c, err := s.in.ReadByte()
		if err != nil {
			return 0, err
		}
		s.offset++
		if comment = (comment || c == '#') && c != '\n' && c != '\r'; !comment {
			return c, nil
		}
	}
}

// number reads a number up to limit and the space after it, or else a single digit.
func (s *pnmScanner) number(limit int, single bool) (value int) {
	for digits := 0; s.err == nil; {
		c, err := s.next()
		switch {
		case err == nil && c >= '0' && c <= '9':
			digits++
			if value = 10*value + int(c-'0'); value > limit {
				s.err = errPNMNumber
			} else if single {
				return value
			}
		case err == nil && strings.IndexByte(pnmSpace, c) < 0:
			s.err = errPNMNumber
		case digits > 0:
			return value
		case errors.Is(err, io.EOF):
			s.err = stored.ErrTruncated
		default:
			s.err = err
		}
	}
	return 0
}

// pnmPages reads PBM, PGM and PPM. Binary pictures may follow each other in one file.
func pnmPages(r *io.SectionReader) ([]stored.Picture, error) {
	var pages []stored.Picture
	for rest := r; ; {
		page, length, err := pnmPage(rest)
		if err != nil {
			return nil, err
		}
		if pages = append(pages, page); len(pages) > stored.MaxPages {
			return nil, stored.ErrTooManyPages
		}
		rest = io.NewSectionReader(r, r.Size()-rest.Size()+length, rest.Size()-length)
		if head, err := readHead(rest); err != nil || !isPNM(head) {
			return pages, err
		}
	}
}

// pnmPage returns the first picture of r, and its length.
func pnmPage(r *io.SectionReader) (stored.Picture, int64, error) {
	s := pnmScanner{in: bufio.NewReader(io.NewSectionReader(r, 1, r.Size())), offset: 1}
	kind := s.number(6, false)
	width, height := s.number(math.MaxInt32, false), s.number(math.MaxInt32, false)
	text, bitmap, model, top := kind <= 3, kind%3 == 1, stored.Inverted, 1
	number := stored.Number{Bits: 1, BigEndian: true}
	if !bitmap {
		model, top, number.Bits = stored.Grey, s.number(math.MaxUint16, false), 8
	}
	if kind%3 == 0 {
		model = stored.RGB
	}
	if s.err != nil {
		return stored.Picture{}, 0, s.err
	}
	if err := stored.CheckSize(width, height); err != nil {
		return stored.Picture{}, 0, err
	}
	if top > math.MaxUint8 || text {
		number.Bits = 16
	}
	l := stored.Whole(r, s.offset, width, height, model.Components(), number, stored.Consecutive(model, 0, false))
	length := l.BlockBytes()
	if text {
		length /= 2 // a digit a sample
	}
	if s.offset+length > r.Size() {
		return stored.Picture{}, 0, stored.TooShort(width, height)
	}
	if !text {
		return l.Picture(), s.offset + length, nil
	}
	page := l.Picture()
	page.Memory += l.BlockBytes()
	page.Open = func(request stored.Request) (raster.Source, error) { return openTextPNM(*l, top, request) }
	return page, r.Size(), stored.CheckMemory(page.Memory)
}

// openTextPNM turns the decimal samples at l's offset into the 16-bit ones that l describes.
func openTextPNM(l stored.Layout, top int, request stored.Request) (raster.Source, error) {
	s := pnmScanner{in: bufio.NewReader(io.NewSectionReader(l.File, l.Blocks[0].Offset, math.MaxInt64))}
	bitmap := l.Model == stored.Inverted
	data := make([]byte, l.BlockBytes())
	for i := 0; i < len(data) && s.err == nil; i += 2 {
		value := s.number(top, bitmap)
		if bitmap {
			value = 1 - value
		}
		binary.BigEndian.PutUint16(data[i:], uint16(value))
	}
	if s.err != nil {
		return nil, s.err
	}
	if bitmap {
		l.Model = stored.Grey
	}
	l.File, l.Blocks = bytes.NewReader(data), []stored.Block{{Length: l.BlockBytes()}}
	return l.Open(request)
}
