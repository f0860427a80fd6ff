package kernel

import (
	"strings"
	"testing"
)

func TestChoosingASet(t *testing.T) {
	best := Available()[0]
	for name, want := range map[string]Set{"": best, "Portable": Portable, best.String(): best} {
		if got, err := choose(name); got != want || err != nil {
			t.Errorf("%q gives %v, want %v (error: %v)", name, got, want, err)
		}
	}
	if got, err := choose("mmx"); got != best || err == nil || !strings.Contains(err.Error(), "portable") {
		t.Errorf("an unknown set gives %v and the error %v", got, err)
	}
}
