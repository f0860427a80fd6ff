package cbp_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/orientpipe/orientpipe/cbp"
)

// twoPulses are so close that the signal has a single peak.
func twoPulses() (*cbp.Template, []float64) {
	pulse, err := cbp.Gauss(3)
	if err != nil {
		log.Fatal(err)
	}
	signal := make([]float64, 100)
	for m := range signal {
		first, _ := pulse.At(float64(m) - 40.25)
		second, _ := pulse.At(float64(m) - 44.5)
		signal[m] = 2*first + 1.5*second
	}
	return pulse, signal
}

func ExampleSolve() {
	pulse, signal := twoPulses()
	result, err := cbp.Solve(context.Background(), signal, cbp.Options{Templates: []*cbp.Template{pulse}})
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range result.Events {
		fmt.Printf("%.2f at %.2f\n", e.Amplitude, e.Position)
	}
	// Output:
	// 2.00 at 40.25
	// 1.50 at 44.50
}

// The paper's convex problem, with every setting given.
func ExampleSolve_raw() {
	pulse, signal := twoPulses()
	result, err := cbp.Solve(context.Background(), signal, cbp.Options{
		Templates: []*cbp.Template{pulse},
		Raw:       true,
		Method:    cbp.Polar,
		Delta:     2,
		Noise:     0.1,
		Lambda:    10,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("objective %.0f, %v\n", result.Objective, result.Stop)
	// Output: objective 34, certified
}

func ExampleScanner() {
	row := make([]float64, 60) // a bright bar from 20.3 to 31.7, blurred by 1.5 pixels
	for x := range row {
		row[x] = 10 + 50*(math.Erf((float64(x)-20.3)/(1.5*math.Sqrt2))-math.Erf((float64(x)-31.7)/(1.5*math.Sqrt2)))
	}
	ctx := context.Background()
	options, err := cbp.Calibrate(ctx, [][]float64{row}, cbp.ScanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	scanner, err := cbp.NewScanner(options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := scanner.Scan(ctx, row)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("blur %.1f\n", options.Blur)
	for _, e := range result.Events {
		fmt.Printf("%+.0f at %.1f\n", e.Amplitude, e.Position)
	}
	// Output:
	// blur 1.5
	// +100 at 20.3
	// -100 at 31.7
}
