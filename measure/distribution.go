package measure

// distribution is a region's votes by bin, summing to 1, with each bin's centre of mass as a doubled angle.
type distribution struct {
	share  [Bins]float64
	centre [Bins]complex128
}

// weights says what a vote weighs at each level.
type weights [levels]float32

// weigh sums the entries over their levels. It reports whether there is any vote.
func weigh(entries []entry, byLevel *weights) (d distribution, ok bool) {
	var moment [Bins]float64
	var total float64
	for _, e := range entries {
		weight, bin := float64(byLevel[e.key/Bins]), e.key%Bins
		d.share[bin] += weight * float64(e.votes)
		moment[bin] += weight * float64(e.moment)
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
		d.centre[bin] = doubled(float64(bin) - 90 + offset)
	}
	return d, true
}

// harmonic returns the mean of exp(2ik·angle).
func (d *distribution) harmonic(k int) (mean complex128) {
	for bin, z := range &d.centre {
		term := complex(d.share[bin], 0)
		for range k {
			term *= z
		}
		mean += term
	}
	return mean
}
