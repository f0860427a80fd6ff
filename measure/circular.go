package measure

import "math"

// wrap brings an angle into [-90, 90).
func wrap(degrees float64) float64 {
	degrees -= 180 * math.Floor((degrees+90)/180)
	if degrees >= 90 {
		return -90
	}
	return degrees
}

// doubled returns exp(2i·angle), on which orientations 180 degrees apart coincide.
func doubled(degrees float64) complex128 {
	sin, cos := math.Sincos(degrees * (math.Pi / 90))
	return complex(cos, sin)
}

// halved is the inverse of doubled, for a z of any length.
func halved(z complex128) float64 { return wrap(math.Atan2(imag(z), real(z)) * (90 / math.Pi)) }

func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

// dot is the scalar product of two points in the plane.
func dot(a, b complex128) float64 { return real(a)*real(b) + imag(a)*imag(b) }
