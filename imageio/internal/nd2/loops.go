package nd2

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// The kinds of loop. Any other makes series, as one over positions does.
const timeLoop, positionLoop, sliceLoop, channelLoop, phasedTimeLoop = 1, 2, 4, 6, 8

type loop struct {
	kind, count int
	// names are those of the positions, where they have any.
	names []string
}

// loops are an experiment's, the outermost first.
type loops struct {
	nested    []loop
	sliceStep float64
}

func readLoops(experiment *node) (all loops) {
	for level := experiment; level != nil; {
		parameters := level.at("uLoopPars")
		l := loop{kind: level.int("eType"), count: parameters.int("uiCount")}
		switch l.kind {
		case positionLoop:
			for i, point := range parameters.at("Points").all() {
				if level.at("pItemValid").enables(i) {
					l.names = append(l.names, cmp.Or(point.string("dPosName"), point.string("pPosName")))
				}
			}
			l.count = cmp.Or(len(l.names), l.count)
		case phasedTimeLoop:
			total := 0
			for i, phase := range parameters.at("pPeriod").all() {
				if parameters.at("pPeriodValid").enables(i) {
					total += phase.int("uiCount")
				}
			}
			l.kind, l.count = timeLoop, cmp.Or(total, l.count)
		case sliceLoop:
			all.sliceStep = math.Abs(cmp.Or(parameters.float("dZStep"), (parameters.float("dZHigh")-parameters.float("dZLow"))/float64(l.count-1)))
		}
		if l.kind != channelLoop && l.count > 0 { // channels lie within a frame
			all.nested = append(all.nested, l)
		}
		next := level.at("ppNextLevelEx").all()
		if level = nil; len(next) > 0 {
			level = next[0]
		}
	}
	return all
}

func (l loops) frames() int64 {
	product := int64(1)
	for _, each := range l.nested {
		product = stored.Product(product, int64(each.count))
	}
	return product
}

// place returns what tells a frame's series from the others, that series' name, and the frame's place in it, from 0.
// Frames beyond the loops are later times.
func (l loops) place(frame int) (key, name string, at stored.Position) {
	var names []string
	times, depth := 1, 1
	for _, each := range slices.Backward(l.nested) {
		index := frame % each.count
		switch frame /= each.count; each.kind {
		case timeLoop:
			at.Time, times = at.Time+times*index, min(times*each.count, stored.MaxPages)
		case sliceLoop:
			at.Slice, depth = at.Slice+depth*index, min(depth*each.count, stored.MaxPages)
		default:
			key, names = fmt.Sprint(key, " ", index), append(names, fmt.Sprint("position ", index+1))
			if index < len(each.names) && each.names[index] != "" {
				names[len(names)-1] = each.names[index]
			}
		}
	}
	at.Time += times * frame
	slices.Reverse(names)
	return key, strings.Join(names, ", "), at
}
