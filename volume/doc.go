// Package volume measures the direction of fibres in 3-D, and gives their orientation tensor.
//
// [Estimate] returns the whole [Field] of a [Stack], with its [Summary]. [Prepared.Sweep] streams one that does not fit in memory.
//
// Vectors are (x, y, z), with y down and z towards later slices. An axis has no sign, and is given with z ≥ 0.
// docs/volume-method.md describes the steps.
package volume
