package measure

// estimates are one orientation for each of some pixels. A NaN angle means none.
type estimates struct{ angle, coherence, evidence []float32 }
