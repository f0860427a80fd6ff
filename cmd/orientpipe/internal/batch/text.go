package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// rawName is a file name that survives JSON even if it is not UTF-8: then it is {"bytes": base64}.
type rawName string

type nameBytes struct {
	Bytes []byte `json:"bytes"`
}

func (n rawName) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(n)) {
		return json.Marshal(string(n))
	}
	return json.Marshal(nameBytes{[]byte(n)})
}

func (n *rawName) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(n))
	}
	var b nameBytes
	err := json.Unmarshal(data, &b)
	*n = rawName(b.Bytes)
	return err
}

func names(raw []rawName) (all []string) {
	for _, name := range raw {
		all = append(all, string(name))
	}
	return all
}

// validText spells bytes that are not UTF-8 as \xe9, which keeps different names different.
func validText(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, `\x%02x`, s[0])
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// printable keeps a file name from sending control codes to the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return '?'
		}
		return r
	}, validText(s))
}

// OneLine returns a name for the terminal, in quotes if it holds control codes.
func OneLine(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return validText(name)
}

func readJSON(path string, v any) error {
	f, err := openRegular(path)
	if err != nil {
		return err
	}
	data, err := io.ReadAll(f)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
