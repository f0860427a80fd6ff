// Package cbp finds the times and amplitudes of overlapping events in a 1-D signal, to a fraction
// of a sample, by continuous basis pursuit.
//
// The model is y(m) = Σ a·f(m - τ) + white noise, where each f is a [Template] of unit norm and
// time is in samples. Copies of the templates stand on a grid of spacing Δ, an interpolating
// [Method] covers the shifts between them, and the convex problem
//
//	minimise ‖y - fit‖²/(2σ²) + λ·Σ|a|
//
// is solved to a certified duality gap, in time and memory linear in the signal's length.
//
// [Solve] needs only the templates, and [Learn] finds those. It allows for a slow baseline, coloured noise, glitches
// and templates that fit only roughly, and merges, refines, prunes and splits the events. With [Options.Raw]
// it stops at the convex solution. [Solver.Parts] serves signals that do not fit in memory.
// A [Scanner] finds blurred edges and thin lines in a row of intensities.
//
// Reference: C. Ekanadham, D. Tranchina and E. P. Simoncelli, "Recovery of sparse
// translation-invariant signals with continuous basis pursuit", IEEE Transactions on Signal
// Processing 59(10), 2011.
package cbp
