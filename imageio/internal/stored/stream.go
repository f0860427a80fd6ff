package stored

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/orientpipe/orientpipe/raster"
)

// MaxDeflateRatio is the most that deflate can shrink any data.
const MaxDeflateRatio = 1032

// Stream is a file that is compressed as a whole. It is read forwards, and to go back it starts again.
// So each of its pages is decoded when it is opened.
type Stream struct {
	start func() (io.Reader, error)

	mu     sync.Mutex
	reader *bufio.Reader
	offset int64
}

// NewStream returns the stream that start decodes from its beginning.
func NewStream(start func() (io.Reader, error)) *Stream { return &Stream{start: start} }

// ReadAt implements io.ReaderAt.
func (s *Stream) ReadAt(dst []byte, offset int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reader == nil || offset < s.offset {
		r, err := s.start()
		if err != nil {
			return 0, streamError(err)
		}
		s.reader, s.offset = bufio.NewReader(r), 0
	}
	if _, err = io.CopyN(io.Discard, s.reader, offset-s.offset); err == nil {
		n, err = io.ReadFull(s.reader, dst)
	}
	if s.offset = offset + int64(n); err == nil {
		if _, err = s.reader.Peek(1); errors.Is(err, io.EOF) { // the checksum is tested at the end
			return n, nil
		} else if err != nil {
			n = 0
		}
	}
	if err != nil {
		s.reader = nil
	}
	return n, streamError(err)
}

func streamError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return io.EOF
	}
	return fmt.Errorf("the compressed data are damaged: %w", err)
}

func (s *Stream) open(l Layout, request Request) (raster.Source, error) {
	extent := l.Extent()
	if err := CheckMemory(extent.Length); err != nil {
		return nil, err
	}
	data := make([]byte, extent.Length)
	if err := ReadAt(s, data, extent.Offset); err != nil {
		return nil, err
	}
	l.File, l.Blocks = bytes.NewReader(data), slices.Clone(l.Blocks)
	for i := range l.Blocks {
		l.Blocks[i].Offset -= extent.Offset
	}
	return l.Open(request)
}
