package estimator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/orientpipe/orientpipe/internal/units"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Length is a flag's value.
type Length struct {
	// Value is in micrometres if the length is Physical, and otherwise pixels or [pipeline.Auto].
	Value    float64
	Physical bool
}

// Auto is the length that is typed as "auto".
var Auto = Length{Value: pipeline.Auto}

func (l Length) String() string {
	switch {
	case l == Auto:
		return "auto"
	case l.Physical:
		return strconv.FormatFloat(l.Value, 'g', 12, 64) + "um"
	}
	return strconv.FormatFloat(l.Value, 'g', -1, 64)
}

// Set parses a length.
func (l *Length) Set(text string) error {
	if text = strings.TrimSpace(text); strings.EqualFold(text, Auto.String()) {
		*l = Auto
		return nil
	}
	digits := cmp.Or(strings.TrimRightFunc(text, unicode.IsLetter), text)
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	unit := text[len(digits):]
	physical := unit != "" && unit != "px"
	if physical {
		value *= units.Micrometres(unit)
	}
	if err != nil || value == pipeline.Auto || physical && !(value >= 0 && value <= math.MaxFloat64) {
		return errors.New("give a number of pixels from 0 up, such as 2.5, or a length such as 1.5um or 200nm")
	}
	*l = Length{value, physical}
	return nil
}

// InPixels converts the length of a flag, given a pixel's side in micrometres or 0.
func (l Length) InPixels(flag string, side float64) (Length, error) {
	switch {
	case !l.Physical:
		return l, nil
	case side == 0:
		return l, fmt.Errorf("--%s is given as %v, but the file has no pixel size", flag, l)
	}
	return Length{Value: l.Value / side}, nil
}

// Pixels returns the number of pixels. A physical length stands in as one, so that other settings can be checked.
func (l Length) Pixels() float64 {
	if l.Physical {
		return 1
	}
	return l.Value
}

// Type names the value in help.
func (Length) Type() string { return "length" }

// MarshalJSON gives a number of pixels as a number, and anything else as it is typed.
func (l Length) MarshalJSON() ([]byte, error) {
	if l == Auto || l.Physical {
		return json.Marshal(l.String())
	}
	return json.Marshal(l.Value)
}

// UnmarshalJSON undoes MarshalJSON.
func (l *Length) UnmarshalJSON(text []byte) error { return l.Set(strings.Trim(string(text), `"`)) }
