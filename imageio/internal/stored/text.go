package stored

import (
	"encoding/xml"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// ParseXML decodes a file's metadata. Acquisition programs write names in their own code page, which must not cost the numbers.
func ParseXML(text string, v any) error {
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "µ")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return decoder.Decode(v)
}

// UTF16 decodes little-endian text, without any zeros at its end.
func UTF16(data []byte) string {
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(data) // it replaces what is invalid
	return strings.TrimRight(string(text), "\x00")
}
