package volume

import (
	"cmp"
	"errors"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// Recipe is all the settings that change the numbers. Its zero value is the default.
// The lengths are standard deviations of Gaussians, in multiples of the finest spacing.
type Recipe struct {
	// Tensor gives the plain structure tensor at every voxel, in place of the channel method.
	Tensor bool
	// Sigma is the scale of the whole average, which the structure tensor calls rho. Zero means 4.
	Sigma float64
	// Presmooth is the scale of the gradient. Zero means a quarter of Sigma but at least 1, and with Tensor, 1.
	Presmooth float64
	// Inner is the average from which each cell takes its own axis. Zero means 0.3 times Sigma. Tensor has none.
	Inner float64
}

// DefaultSigma suits fibres from 3 to 10 voxels across.
const DefaultSigma = 4

// Complete returns the recipe with its zeros replaced by what they mean.
func (r Recipe) Complete() Recipe {
	if r.Sigma = cmp.Or(r.Sigma, DefaultSigma); r.Tensor {
		r.Presmooth = cmp.Or(r.Presmooth, 1)
		return r
	}
	r.Presmooth, r.Inner = cmp.Or(r.Presmooth, max(1, r.Sigma/4)), cmp.Or(r.Inner, 0.3*r.Sigma)
	return r
}

// Validate returns an error for the first setting that cannot be used.
func (r Recipe) Validate() error {
	const leastTensor, leastChannels, mostSigma, leastWidth, mostPresmooth = 0.5, 2, 32, 0.5, 8
	r = r.Complete()
	presmooth := fault.CheckRange("presmooth", r.Presmooth, leastWidth, mostPresmooth)
	switch {
	case !r.Tensor:
		return cmp.Or(fault.CheckRange("sigma", r.Sigma, leastChannels, mostSigma), presmooth, fault.CheckRange("inner", r.Inner, leastWidth, 0.75*r.Sigma))
	case r.Inner != 0:
		return fault.InSetting("inner", errors.New("the structure tensor has only one average, which is sigma"))
	}
	return cmp.Or(fault.CheckRange("sigma", r.Sigma, leastTensor, mostSigma), presmooth)
}
