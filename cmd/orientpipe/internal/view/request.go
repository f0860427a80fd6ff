package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	stdmaps "maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/number"
)

// adjustable are the flags that the page may change. None names a file: --relative-to is taken only as a centre.
var adjustable = []string{
	"preset", "sigma", "gradient", "presmooth", "inner", "weight", "channels", "decoder", "vote", "rotate", "noise", "seed", "as-is", "colormap", "cell", "plane", "relative-to",
}

func isAdjustable(name, value string) bool {
	return slices.Contains(adjustable, name) && (name != "relative-to" || maps.IsCentre(value))
}

func spell(flags map[string]string) (words []string) {
	for _, name := range slices.Sorted(stdmaps.Keys(flags)) {
		words = append(words, "--"+name+"="+flags[name])
	}
	return words
}

// request has its parameters in the query. Those that start with "--" are flags of map.
type request struct {
	*http.Request
	w     http.ResponseWriter
	query url.Values
	// flags are the command line's fixed ones and the page's.
	flags map[string]string
	live  maps.Live
	// release is what to do when it has been answered.
	release []func()
}

func (s *Server) handler(answer func(*request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, hr *http.Request) {
		const mostBody = 256 << 20
		hr.Body = http.MaxBytesReader(w, hr.Body, mostBody)
		if err := s.answer(&request{Request: hr, w: w, query: hr.URL.Query()}, answer); err != nil {
			http.Error(w, fault.WithFlag(err).Error(), http.StatusUnprocessableEntity)
		}
	}
}

func (s *Server) answer(r *request, answer func(*request) error) (err error) {
	defer func() {
		for _, release := range r.release {
			release()
		}
	}()
	defer fault.Recover(&err)
	if err := s.settle(r); err != nil {
		return err
	}
	return answer(r)
}

func (s *Server) settle(r *request) error {
	r.flags = stdmaps.Clone(s.Flags)
	stdmaps.DeleteFunc(r.flags, isAdjustable)
	for key := range r.query {
		if name, isFlag := strings.CutPrefix(key, "--"); isFlag && !isAdjustable(name, r.query.Get(key)) {
			return fmt.Errorf("%s can be given only on the command line", key)
		} else if isFlag {
			r.flags[name] = r.query.Get(key)
		}
	}
	settings, err := s.Parse(spell(r.flags))
	if err == nil {
		r.live, err = s.live.With(settings)
	}
	return err
}

// index returns a whole parameter below an end, which is 0 if it is absent.
func (r *request) index(name string, end int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(r.query.Get(name), "0"))
	if err != nil || n < 0 || n >= end {
		return 0, fmt.Errorf("there is no such %s", name)
	}
	return n, nil
}

// number returns a parameter, or else the usual value.
func (r *request) number(name string, usual float64) float64 {
	if v, err := strconv.ParseFloat(r.query.Get(name), 64); err == nil && math.Abs(v) < 1e6 {
		return v
	}
	return usual
}

func (r *request) reply(value any) error {
	text, err := json.Marshal(value)
	if err == nil {
		r.send("application/json", text)
	}
	return err
}

func (r *request) send(kind string, data []byte) {
	r.w.Header().Set("Content-Type", kind)
	r.w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	_, _ = r.w.Write(data) // the page has lost interest
}

func (s *Server) input(r *request) (batch.Input, error) {
	i, err := r.index("image", len(s.inputs))
	return s.inputs[i], err
}

// maybe is a number that JSON gives as null if it is NaN.
type maybe float64

func (m maybe) MarshalJSON() ([]byte, error) {
	return []byte(cmp.Or(number.Significant(float64(m), 7), "null")), nil
}

func maybes[T float32 | float64](values []T) []maybe {
	list := make([]maybe, len(values))
	for i, v := range values {
		list[i] = maybe(v)
	}
	return list
}
