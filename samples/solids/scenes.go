package solids

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"
)

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func gaussianVector(random *rand.Rand) r3.Vec {
	return r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()}
}

// frame returns three perpendicular unit vectors, of which the first is along a direction unless that is zero.
func frame(random *rand.Rand, direction [3]float64) (first, second, third r3.Vec) {
	if first = gaussianVector(random); direction != ([3]float64{}) {
		first = r3.Vec{X: direction[0], Y: direction[1], Z: direction[2]}
	}
	first = r3.Unit(first)
	second = r3.Unit(r3.Cross(first, gaussianVector(random)))
	return first, second, r3.Cross(first, second)
}

// reachOf is the radius of the ball round a cube.
func reachOf(side int) float64 { return 0.87 * float64(side) }

// pack drops discs that do not overlap into a rectangle from the origin, until it holds so many.
func pack(random *rand.Rand, width, height, radius float64, count int) (centres [][2]float64) {
	for try := 0; try < 40*count && len(centres) < count; try++ {
		c := [2]float64{width * random.Float64(), height * random.Float64()}
		if !slices.ContainsFunc(centres, func(o [2]float64) bool { return (o[0]-c[0])*(o[0]-c[0])+(o[1]-c[1])*(o[1]-c[1]) < 4*radius*radius }) {
			centres = append(centres, c)
		}
	}
	return centres
}

func parallelLines(seed uint64, side int, radius float64, direction [3]float64) (lines []line) {
	const fraction = 0.4
	random, reach := newRandom(seed), reachOf(side)
	axis, u, v := frame(random, direction)
	for _, c := range pack(random, 2*reach, 2*reach, radius, int(fraction*4*reach*reach/(math.Pi*radius*radius))) {
		lines = append(lines, line{r3.Add(r3.Scale(c[0]-reach, u), r3.Scale(c[1]-reach, v)), axis})
	}
	return lines
}

// Parallel returns a cube that is 40% fibres along one direction, which is random if it is zero.
func Parallel(seed uint64, side int, radius float64, direction [3]float64) *Solid {
	return draw(side, radius, parallelLines(seed, side, radius, direction), nil)
}

// Wavy returns parallel fibres along x that undulate in y.
func Wavy(seed uint64, side int) *Solid {
	const radius, slope, perRadian = 2, 0.35, 60 / (2 * math.Pi)
	return draw(side, radius, parallelLines(seed, side, radius, [3]float64{1, 0, 0}), func(x float64) (float64, float64) {
		return slope * perRadian * math.Sin(x/perRadian), slope * math.Cos(x/perRadian)
	})
}

// Laminate describes plies of fibres of radius 2.
type Laminate struct {
	// Angles are those of the plies in turn, in degrees.
	Angles              []float64
	Thickness, Fraction float64
	// Flat lays the plies in the slices, with their angles as azimuths. Otherwise the laminate is turned at random.
	Flat bool
}

// Draw returns a cube of it. Errors count within 4 voxels of where plies meet.
func (l Laminate) Draw(seed uint64, side int) *Solid {
	const radius, scored = 2, 4
	random, reach := newRandom(seed), reachOf(side)
	u, v, normal := frame(random, [3]float64{})
	if l.Flat {
		u, v, normal = r3.Vec{X: 1}, r3.Vec{Y: -1}, r3.Vec{Z: 1}
	}
	var lines []line
	plies := int(math.Ceil(reach / l.Thickness))
	for ply := -plies; ply < plies; ply++ {
		sin, cos := math.Sincos(l.Angles[(ply+plies*len(l.Angles))%len(l.Angles)] * math.Pi / 180)
		along, across := r3.Add(r3.Scale(cos, u), r3.Scale(sin, v)), r3.Add(r3.Scale(-sin, u), r3.Scale(cos, v))
		for _, c := range pack(random, 2*reach, l.Thickness-2*radius, radius, int(l.Fraction*2*reach*l.Thickness/(math.Pi*radius*radius))) {
			lines = append(lines, line{r3.Add(r3.Scale(c[0]-reach, across), r3.Scale(float64(ply)*l.Thickness+radius+c[1], normal)), along})
		}
	}
	s := draw(side, radius, lines, nil)
	for i := range s.Axes {
		if math.Abs(math.Remainder(r3.Dot(s.place(i), normal), l.Thickness)) >= scored {
			s.Axes[i] = [3]float32{}
		}
	}
	return s
}

// Network returns fibres of radius 2 that fill a fraction of a cube and may pass through each other.
// Their directions are Gaussian vectors, stretched by a factor along each axis.
func Network(seed uint64, side int, fraction float64, stretch [3]float64) *Solid {
	const radius = 2
	random, reach := newRandom(seed), reachOf(side)+radius
	lines := make([]line, int(math.Round(-math.Log(1-fraction)*reach*reach/(radius*radius))))
	for i := range lines {
		g := gaussianVector(random)
		axis, across, _ := frame(random, [3]float64{g.X * stretch[0], g.Y * stretch[1], g.Z * stretch[2]})
		lines[i] = line{r3.Scale(reach*math.Sqrt(random.Float64()), across), axis}
	}
	return draw(side, radius, lines, nil)
}

// Inclusions returns parallel fibres among grains that are six times as bright, 2 to 6 voxels across, and 0.5% of the volume.
func Inclusions(seed uint64, side int) *Solid {
	const brightness, perGrain, reach = 6, 6600, 7
	s, random := Parallel(seed, side, 2, [3]float64{}), rand.New(rand.NewPCG(seed, 2))
	for range len(s.Samples) / perGrain {
		centre := r3.Add(s.place(random.IntN(len(s.Samples))), r3.Vec{X: random.Float64(), Y: random.Float64(), Z: random.Float64()})
		u, v, w := frame(random, [3]float64{})
		a, b, c := 1+2*random.Float64(), 1+2*random.Float64(), 1+2*random.Float64()
		first := int(centre.Z+float64(side)/2) - reach
		for i := max(0, first) * side * side; i < min(side, first+2*reach)*side*side; i++ {
			if d := r3.Sub(s.place(i), centre); r3.Norm2(d) < reach*reach {
				grain := inside((r3.Norm(r3.Vec{X: r3.Dot(d, u) / a, Y: r3.Dot(d, v) / b, Z: r3.Dot(d, w) / c}) - 1) * (a + b + c) / 3)
				if s.Samples[i] += grain * (brightness - s.Samples[i]); grain >= 0.5 {
					s.Axes[i] = [3]float32{}
				}
			}
		}
	}
	return s
}

// Sheets returns parallel walls, 4 voxels thick and 12 apart, across a normal. It has no fibres.
func Sheets(side int, normal [3]float64) *Solid {
	const thickness, period = 4, 12
	s, across := newCube(side), r3.Unit(r3.Vec{X: normal[0], Y: normal[1], Z: normal[2]})
	for i := range s.Samples {
		s.Samples[i] = inside(math.Abs(math.Remainder(r3.Dot(s.place(i), across), period)) - thickness/2)
	}
	return s
}
