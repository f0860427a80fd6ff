package measure

import "math"

// distribution is a region's votes by bin, summing to 1, with each bin's centre of mass as a doubled angle.
type distribution struct {
	share  [Bins]float64
	centre [Bins]complex128
	// harmonics are the means of exp(2ik·angle), from k = 1 on.
	harmonics [len(harmonicShares)]complex128
}

// weights says what a vote weighs at each level.
type weights [levels]float32

// weigh sums the votes over their levels. It reports whether there is any.
func (p *poll) weigh() (d distribution, ok bool) {
	var moment [Bins]float64
	var total float64
	add := func(level, bin uint32, votes, itsMoment float32) {
		weight := float64(p.weights[level])
		d.share[bin] += weight * float64(votes)
		moment[bin] += weight * float64(itsMoment)
	}
	for _, e := range p.entries {
		add(e.key/Bins, e.key%Bins, e.votes, e.moment)
	}
	for _, v := range p.loose {
		add(v.level(), uint32(v.bin()), v.vote, v.vote*v.offset())
	}
	for _, votes := range &d.share {
		total += votes
	}
	if total == 0 {
		return d, false
	}
	for bin, votes := range &d.share {
		offset := 0.5
		if votes > 0 {
			offset = moment[bin] / votes
		}
		d.share[bin] = votes / total
		// The series of exp(it) is exact enough within a bin.
		t := (offset - 0.5) * (math.Pi / 90)
		d.centre[bin] = binMiddles[bin] * complex(1-t*t/2*(1-t*t*(1.0/12)), t-t*t*t*(1.0/6)*(1-t*t*(1.0/20)))
	}
	for bin, z := range &d.centre {
		term := scaled(z, d.share[bin])
		for k := range d.harmonics {
			d.harmonics[k] += term
			term *= z
		}
	}
	return d, true
}

var binMiddles = func() (middles [Bins]complex128) {
	for bin := range middles {
		middles[bin] = doubled(BinCentre(bin))
	}
	return middles
}()
