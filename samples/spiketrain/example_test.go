package spiketrain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

func ExampleMatch() {
	pulse, err := cbp.Gauss(3)
	if err != nil {
		log.Fatal(err)
	}
	model := spiketrain.Model{Templates: []*cbp.Template{pulse}, Samples: 200, SNR: 50}
	truth := []cbp.Event{{Position: 60, Amplitude: 1}, {Position: 120, Amplitude: 1}, {Position: 125, Amplitude: 1}}
	signal := model.Clean(truth)

	result, err := cbp.Solve(context.Background(), signal, cbp.Options{Templates: model.Templates})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", spiketrain.Match(truth, result.Events))
	// Output: {Events:3 Misses:0 FalsePositives:0}
}
