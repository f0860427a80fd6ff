package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// transients returns a drifting signal with an event of height 1 every 400 samples from 200.25 on,
// and, if asked, one a tenth as tall 200 samples after each.
func transients(samples int, weak bool) []float64 {
	random, y := rand.New(rand.NewPCG(3, 3)), make([]float64, samples)
	shape := func(t float64) float64 { return (math.Exp(-max(t, 0)/12) - math.Exp(-max(t, 0)/3)) / 0.4725 }
	for i := range y {
		y[i] = 0.3*math.Sin(float64(i)/900) + shape(float64(i%400)-200.25) + 0.025*random.NormFloat64()
		if weak && i >= 400 {
			y[i] += (0.05 + 0.01*float64(i/400%5)) * shape(float64(i%400)-20)
		}
	}
	return y
}

func timedTable(y []float64) string {
	var text strings.Builder
	text.WriteString("time,F\n")
	for i, v := range y {
		fmt.Fprintf(&text, "%.2f,%.5f\n", 0.01*float64(i), v)
	}
	return text.String()
}

func TestSpikesDescribesEventsAndSetsWeakOnesApart(t *testing.T) {
	dir := t.TempDir()
	spikesPut(t, dir, "a.csv", timedTable(transients(12000, true)))
	run := func(flags string) map[string]string {
		orientpipe(t, dir, 0, strings.Fields("spikes a.csv -o out --template rise-decay:rise=3,decay=12 "+flags)...)
		return readTable(t, dir+"/out/summary.csv")[0]
	}
	summary := run("--save baseline")
	wantText(t, summary["message"], "look like background", "a.csv.weak.csv")
	events, weak := readTable(t, dir+"/out/a.csv.events.csv"), readTable(t, dir+"/out/a.csv.weak.csv")
	if len(events) != 30 || len(weak) < 25 || summary["weak_events"] != strconv.Itoa(len(weak)) || weak[0]["reason"] != "background" {
		t.Fatalf("%d events and %d weak ones: %v", len(events), len(weak), summary)
	}
	for i, row := range events { // the peak comes 4·ln 4 after the onset, and the area is (12 - 3)/0.4725
		spikesNear(t, row, "position", 200.25+400*float64(i), 0.3)
		spikesNear(t, row, "peak_time", 0.01*(200.25+400*float64(i)+4*math.Log(4)), 0.003)
		spikesNear(t, row, "area", 0.01*9/0.4725, 0.007)
	}
	for i, row := range readTable(t, dir+"/out/a.csv.baseline.csv") {
		spikesNear(t, row, "baseline", 0.3*math.Sin(float64(i)/900), 0.02)
	}

	if all := run("--min-height 0"); all["events"] != strconv.Itoa(len(events)+len(weak)) || all["weak_events"] != "0" {
		t.Errorf("with no least height: %v", all)
	}
	if len(readTable(t, dir+"/out/a.csv.weak.csv")) > 0 {
		t.Error("the earlier weak events are still there")
	}
	for flags, reason := range map[string]string{"--min-height 0.5": "min-height", "--min-height 0 --min-gap 190": "min-gap"} {
		if got := run(flags); got["events"] != "30" || readTable(t, dir+"/out/a.csv.weak.csv")[0]["reason"] != reason {
			t.Errorf("%s: %v", flags, got)
		}
	}
}

func TestSpikesLearnsTemplatesThatItCanReadBack(t *testing.T) {
	dir := t.TempDir()
	spikesPut(t, dir, "a.csv", timedTable(transients(12000, false)))
	for spec, first := range map[string]float64{"learn": 200.25 + 4*math.Log(4), "learn:1": 200.25 + 4*math.Log(4), "rise-decay": 200.25} {
		out := strings.ReplaceAll(spec, ":", "")
		orientpipe(t, dir, 0, "spikes", "a.csv", "-o", out, "--template", spec)
		events, again := readTable(t, filepath.Join(dir, out, "a.csv.events.csv")), readTable(t, filepath.Join(dir, out, "summary.csv"))[0]["templates"]
		if len(events) != 30 {
			t.Fatalf("%s: %d events", spec, len(events))
		}
		spikesNear(t, events[0], "position", first, 1)
		spikesNear(t, events[0], "height", 1, 0.05)
		if strings.HasSuffix(again, ".csv") {
			again = filepath.Join(out, again)
		}
		orientpipe(t, dir, 0, "spikes", "a.csv", "-o", out+"-again", "--template", again)
		if !bytes.Equal(readFile(t, filepath.Join(dir, out, "a.csv.events.csv")), readFile(t, filepath.Join(dir, out+"-again", "a.csv.events.csv"))) {
			t.Errorf("%s gives other events than %s", again, spec)
		}
	}

	spikesPut(t, dir, "pulse.csv", "0\n0.0\n0.14\n0.41\n0.8\n1.0\n0.8\n0.41\n0.14\n0.03\n0.0\n0.0\n0.0\n")
	var lone strings.Builder
	for i := range 200 {
		fmt.Fprintf(&lone, "%.4f\n", 7+math.Exp(-math.Pow(float64(i)-80.4, 2)/4.5))
	}
	spikesPut(t, dir, "lone.csv", lone.String())
	for spec, want := range map[string]float64{"gauss": 80.4, "pulse.csv:origin=peak": 80.4, "pulse.csv:origin=1": 77.4, "pulse.csv": 81.9} {
		orientpipe(t, dir, 0, "spikes", "lone.csv", "-o", "lone", "--template", spec)
		events := readTable(t, dir+"/lone/lone.csv.events.csv")
		spikesNear(t, events[0], "position", want, 0.05)
		spikesNear(t, events[0], "peak_position", 80.4, 0.05)
	}
}

func TestSpikesSaysWhenEventsPointTheOtherWay(t *testing.T) {
	dir, y := t.TempDir(), transients(8000, false)
	for i := range y {
		y[i] = -y[i]
	}
	spikesPut(t, dir, "a.csv", timedTable(y))
	wantText(t, orientpipe(t, dir, 0, "spikes", "a.csv", "-o", "out", "--template", "rise-decay:rise=3,decay=12").stderr, "unlike any template", "--signed")
}

// writeSound saves samples from -2 to 2 as a 16-bit WAV.
func writeSound(t *testing.T, path string, y []float64) {
	data, _ := binary.Append([]byte("RIFF\x00\x00\x00\x00WAVEfmt "), binary.LittleEndian, []uint32{16, 1 | 1<<16, 8000, 16000, 2 | 16<<16})
	data = binary.LittleEndian.AppendUint32(append(data, "data"...), uint32(2*len(y)))
	for _, v := range y {
		data = binary.LittleEndian.AppendUint16(data, uint16(int16(v*(1<<14))))
	}
	must(t, os.WriteFile(path, data, 0o666))
}

func TestSpikesInALongSoundAtAnyWorkerCount(t *testing.T) {
	dir := t.TempDir()
	writeSound(t, dir+"/a.wav", transients(400000, false))
	for _, workers := range []string{"1", "3"} {
		orientpipe(t, dir, 0, "spikes", "a.wav", "-o", workers, "--workers", workers, "--template", "rise-decay:rise=3,decay=12", "--min-height", "0.2")
	}
	events := readTable(t, dir+"/1/a.wav.events.csv")
	if len(events) != 1000 || !bytes.Equal(readFile(t, dir+"/1/a.wav.events.csv"), readFile(t, dir+"/3/a.wav.events.csv")) {
		t.Fatalf("%d events, or they depend on the workers", len(events))
	}
	for i, row := range events {
		spikesNear(t, row, "time", (200.25+400*float64(i))/8000, 0.4/8000)
	}
}
