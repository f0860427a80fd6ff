package pages

import (
	"slices"
	"testing"
)

func TestChoose(t *testing.T) {
	for text, want := range map[string][]int{"all": {0, 1, 2, 3, 4}, "4-, 1": {0, 3, 4}, "2-3,3-9": {1, 2, 3, 4}, "6": nil, "0": nil, "3-2": nil, "x": nil} {
		var got []int
		list, err := Parse(text)
		if err == nil {
			got, err = list.Choose(5)
		}
		if !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
