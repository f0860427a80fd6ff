package estimator

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/pipeline"
)

// Length is a number of pixels, or [pipeline.Auto]. It is a flag's value.
type Length float64

const auto = "auto"

func (l Length) String() string {
	if l == pipeline.Auto {
		return auto
	}
	return strconv.FormatFloat(float64(l), 'g', -1, 64)
}

// Set parses a length.
func (l *Length) Set(text string) error {
	if strings.EqualFold(text, auto) {
		*l = pipeline.Auto
		return nil
	}
	pixels, err := strconv.ParseFloat(text, 64)
	if err != nil || pixels == pipeline.Auto {
		return errors.New("give a number of pixels from 0 up, such as 2.5")
	}
	*l = Length(pixels)
	return nil
}

// Type names the value in help.
func (Length) Type() string { return "length" }

// MarshalJSON gives a number of pixels as a number, and anything else as it is typed.
func (l Length) MarshalJSON() ([]byte, error) {
	if l == pipeline.Auto {
		return json.Marshal(l.String())
	}
	return json.Marshal(float64(l))
}

// UnmarshalJSON undoes MarshalJSON.
func (l *Length) UnmarshalJSON(text []byte) error { return l.Set(strings.Trim(string(text), `"`)) }
