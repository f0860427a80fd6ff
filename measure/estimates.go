package measure

import "math"

// estimates are one orientation for each of some pixels. A NaN angle means none.
type estimates struct{ angle, coherence, evidence []float32 }

func (b *estimates) extend(more estimates) {
	b.angle = append(b.angle, more.angle...)
	b.coherence = append(b.coherence, more.coherence...)
	b.evidence = append(b.evidence, more.evidence...)
}

// extendSparse is extend for estimates of which most are NaN. It leaves those out.
func (b *estimates) extendSparse(more estimates) {
	for i := 0; i < len(more.angle); {
		if rest := more.angle[i:]; len(rest) >= 8 && noneFinite((*[8]float32)(rest)) {
			i += 8
			continue
		}
		for end := min(i+8, len(more.angle)); i < end; i++ {
			if angle := more.angle[i]; !math.IsNaN(float64(angle)) {
				b.angle = append(b.angle, angle)
				b.coherence = append(b.coherence, more.coherence[i])
				b.evidence = append(b.evidence, more.evidence[i])
			}
		}
	}
}

func noneFinite(v *[8]float32) bool {
	const exponentBits = 0x7f800000
	bits := math.Float32bits
	return bits(v[0])&bits(v[1])&bits(v[2])&bits(v[3])&bits(v[4])&bits(v[5])&bits(v[6])&bits(v[7])&exponentBits == exponentBits
}

func (b *estimates) clear() {
	b.angle, b.coherence, b.evidence = b.angle[:0], b.coherence[:0], b.evidence[:0]
}
