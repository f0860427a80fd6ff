package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Profile is how one channel of a group changes with depth or with time. Without groups, each image has its own.
type Profile struct {
	Name, Channel string
	// At are the slices or the times, and Means has the mean of each of the Measures there.
	At    []int
	Means [][]Mean
}

// ByDepth returns the profiles through the slices, over all times. It is nil if there are no stacks.
func (a *Analysis) ByDepth() []Profile {
	return a.profiles(a.study.deep, func(im *image) map[int]average { return im.slices })
}

// ByTime returns the profiles through time. It is nil if there is only one.
func (a *Analysis) ByTime() []Profile {
	return a.profiles(a.study.timed, func(im *image) map[int]average { return map[int]average{im.time: im.average} })
}

func (a *Analysis) profiles(exist bool, along func(*image) map[int]average) (profiles []Profile) {
	type line struct{ name, channel string }
	type point struct {
		places map[string]int
		Sample
	}
	var lines []line
	points := map[line]map[int]*point{}
	for i := 0; exist && i < len(a.Samples); i++ {
		sample := &a.Samples[i]
		for _, unit := range sample.Units {
			for _, im := range unit.images {
				title := im.file
				if im.series > 1 {
					title += fmt.Sprint(", series ", im.series)
				}
				l, unitName := line{cmp.Or(sample.Group, title), sample.Channel}, title
				if sample.Replicated {
					unitName = im.Replicate
				}
				for at, value := range along(im) {
					if points[l] == nil {
						lines, points[l] = append(lines, l), map[int]*point{}
					}
					p := cmp.Or(points[l][at], &point{places: map[string]int{}})
					if _, found := p.places[unitName]; !found {
						p.places[unitName], p.Units = len(p.Units), append(p.Units, Unit{})
					}
					p.Units[p.places[unitName]].add(value.mean)
					points[l][at] = p
				}
			}
		}
	}
	for _, l := range lines {
		profile := Profile{Name: l.name, Channel: l.channel, At: slices.Sorted(maps.Keys(points[l])), Means: make([][]Mean, len(Measures))}
		for _, at := range profile.At {
			for i, m := range Measures {
				profile.Means[i] = append(profile.Means[i], m.mean(points[l][at].values(i)))
			}
		}
		profiles = append(profiles, profile)
	}
	return profiles
}
