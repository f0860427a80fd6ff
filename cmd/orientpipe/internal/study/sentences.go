package study

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/internal/number"
)

// Sentences says what was found, in at most so many comparisons, with the clear ones first. The notes follow.
func (a *Analysis) Sentences(most int) (sentences []string) {
	comparisons := slices.Clone(a.Comparisons)
	if len(comparisons) > most {
		slices.SortStableFunc(comparisons, func(a, b Comparison) int { return cmp.Compare(a.leastP(), b.leastP()) })
	}
	for _, c := range comparisons[:min(most, len(comparisons))] {
		sentences = append(sentences, c.sentence())
	}
	if more := len(comparisons) - most; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Those have the least p. comparisons.csv has %d more.", more))
	}
	missing := 0
	for i, group := range a.Groups {
		if why := a.whyMissing(i); why != "" && group != "" && missing < most {
			sentences, missing = append(sentences, group+" "+why), missing+1
		}
	}
	if len(a.Groups) > 1 && len(comparisons)+missing == 0 {
		sentences = append(sentences, "The groups have no channel and time in common, so they cannot be compared.")
	}
	return append(sentences, a.Notes...)
}

func (c Comparison) leastP() float64 {
	least := 2.0
	for _, t := range c.Tests {
		if t.Adjusted < least {
			least = t.Adjusted
		}
	}
	return least
}

// whyMissing tells of a group's files that have no result.
func (a *Analysis) whyMissing(group int) string {
	measured := false
	for i := group; i < len(a.Samples); i += len(a.Groups) {
		measured = measured || a.Samples[i].Means[Order].N > 0
	}
	switch failed := a.Samples[group].Failed; {
	case !measured && failed > 0:
		return fmt.Sprintf("has no result and is not compared: %s failed.", number.Count(failed, "file"))
	case !measured:
		return "has no result and is not compared: it has no image with any orientation."
	case failed > 0:
		return fmt.Sprintf("lacks %s that failed.", number.Count(failed, "file"))
	}
	return ""
}

// UnitName returns what the sample's tests count.
func (s *Sample) UnitName() string {
	if s.Replicated {
		return "replicate"
	}
	return s.Noun
}

func (c Comparison) sentence() string {
	first, second := c.Tests[Order], c.Tests[Anisotropy]
	lead := first
	if !first.clear() && second.clear() {
		lead = second
	}
	// The higher group comes first, so that the difference reads as positive.
	high, low, sign := c.B, c.A, 1.0
	if lead.Value < 0 {
		high, low, sign = low, high, -1
	}
	figures := func(measure int) string {
		t := c.Tests[measure]
		text := fmt.Sprintf("%s against %s", number.Fixed(high.Means[measure].Value, 2), number.Fixed(low.Means[measure].Value, 2))
		if math.IsNaN(t.P) {
			return text
		}
		return fmt.Sprintf("%s, a difference of %s", text, effect(t, sign, 2, ""))
	}
	text := fmt.Sprintf("No clear difference in alignment between %s and %s", high.Group, low.Group)
	switch {
	case math.IsNaN(first.P) && min(high.Means[Order].N, low.Means[Order].N) < 2:
		text = fmt.Sprintf("%s and %s cannot be tested, which takes at least two %ss in each", high.Group, low.Group, c.fewest().UnitName())
	case math.IsNaN(first.P):
		text = fmt.Sprintf("%s and %s cannot be tested, since nothing varies within them", high.Group, low.Group)
	case first.clear() && second.clear() && first.Value*second.Value > 0:
		text = fmt.Sprintf("%s is more aligned than %s", high.Group, low.Group)
	case first.clear():
		text = fmt.Sprintf("%s has a higher order than %s, but anisotropy does not confirm it, so density or texture may differ", high.Group, low.Group)
	case second.clear():
		text = fmt.Sprintf("%s has a higher anisotropy than %s, but order does not confirm it, so density or texture may differ", high.Group, low.Group)
	}
	if at := c.A.Label(); at != "" {
		text += " (" + at + ")"
	}
	text += ": order " + figures(Order)
	if !math.IsNaN(second.Value) {
		text += "; anisotropy " + figures(Anisotropy)
	}
	if m, n := high.Means[Order].N, low.Means[Order].N; high.Replicated == low.Replicated {
		text += fmt.Sprintf("; n = %d and %d %ss.", m, n, low.UnitName())
	} else {
		text += fmt.Sprintf("; n = %s and %s.", number.Count(m, high.UnitName()), number.Count(n, low.UnitName()))
	}
	if turn := c.Tests[Direction]; turn.clear() && !math.IsNaN(turn.Low) {
		text += fmt.Sprintf(" Their directions differ: %s° against %s°, by %s.",
			number.Fixed(high.Means[Direction].Value, 1), number.Fixed(low.Means[Direction].Value, 1), effect(turn, sign, 1, "°"))
	}
	for i := Direction + 1; i < len(Measures); i++ {
		if t, label := c.Tests[i], Measures[i].Label; t.clear() && !math.IsNaN(t.Low) {
			text += fmt.Sprintf(" They differ in %s: %s against %s, by %s.", strings.ToLower(label[:1])+label[1:],
				number.Fixed(high.Means[i].Value, 2), number.Fixed(low.Means[i].Value, 2), effect(t, sign, 2, ""))
		}
	}
	return text
}

func (c Comparison) fewest() *Sample {
	if c.B.Means[Order].N < c.A.Means[Order].N {
		return c.B
	}
	return c.A
}

// effect gives a difference with its interval and p, in enough decimals to tell the interval's ends apart.
func effect(t Test, sign float64, decimals int, unit string) string {
	for decimals < 4 && t.High-t.Low < 5*math.Pow10(-decimals) {
		decimals++
	}
	spelt := func(v float64) string { return number.Fixed(v, decimals) + unit }
	p := "p = " + number.Significant(t.Adjusted, 2)
	if t.Adjusted < 1e-3 {
		p = "p < 0.001"
	}
	if t.Adjusted != t.P {
		p = "adjusted " + p
	}
	if math.IsNaN(t.Low) {
		return fmt.Sprintf("%s (%s)", spelt(sign*t.Value), p)
	}
	return fmt.Sprintf("%s (95%% interval %s to %s, %s)", spelt(sign*t.Value), spelt(min(sign*t.Low, sign*t.High)), spelt(max(sign*t.Low, sign*t.High)), p)
}
