// Package pipeline measures local orientation in images.
//
// [Estimate] takes an image.Image to a field, which measure.Summarize reduces to numbers and
// visualize.Hue paints. For many images, a mask, rotation or noise, use a [Pool].
//
// Orientations are in degrees along the structure, in [-90, 90): 0 is horizontal and "/" is +45.
package pipeline
