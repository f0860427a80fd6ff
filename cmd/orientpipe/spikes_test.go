package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func spikesPut(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func spikesNear(t *testing.T, row map[string]string, column string, want, within float64) {
	t.Helper()
	if got, err := strconv.ParseFloat(row[column], 64); err != nil || math.Abs(got-want) > within {
		t.Errorf("%s is %q, want %g, in %v", column, row[column], want, row)
	}
}

// spikesTrace has Gaussians of heights 3 and 2 at samples 60.3 and 66.8, on an offset of 50, at 2 ms a sample from 1 s.
func spikesTrace() string {
	random, text := rand.New(rand.NewPCG(1, 1)), "time,=volts\n"
	for i := range 200 {
		a, b := float64(i)-60.3, float64(i)-66.8
		text += fmt.Sprintf("%.3f,%.4f\n", 1+0.002*float64(i), 50+3*math.Exp(-a*a/18)+2*math.Exp(-b*b/18)+0.02*random.NormFloat64())
	}
	return text
}

// spikesBars is a picture of a bar of height 120 from x = 20.25 to 41.6, blurred by 1.2 pixels.
func spikesBars(t *testing.T) string {
	random, picture := rand.New(rand.NewPCG(2, 2)), image.NewGray(image.Rect(0, 0, 64, 20))
	for i := range picture.Pix {
		x := float64(i % 64)
		picture.Pix[i] = uint8(40.5 + 60*(math.Erf((x-20.25)/1.697)-math.Erf((x-41.6)/1.697)) + random.NormFloat64())
	}
	var b bytes.Buffer
	if err := png.Encode(&b, picture); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestSpikesInSignals(t *testing.T) {
	dir, template := t.TempDir(), ""
	for m := -15.0; m <= 15; m++ {
		template += fmt.Sprintln(math.Exp(-m * m / 18))
	}
	spikesPut(t, dir, "in/pulse.csv", template)
	spikesPut(t, dir, "in/clean.csv", spikesTrace())
	spikesPut(t, dir, "in/european.csv", "\ufeffRun 1\r\n\r\n"+strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n").Replace(spikesTrace()))
	spikesPut(t, dir, "in/flat.csv", strings.Repeat("7\n", 100))
	spikesPut(t, dir, "in/gap.csv", "v\n1.5\nNaN\n"+strings.Repeat("1\n", 100))
	spikesPut(t, dir, "in/short.csv", "1.5\n3\n2\n")
	orientpipe(t, dir, 1, "spikes", "in", "-o", "out", "--template", "in/pulse.csv")

	var summary string
	for _, row := range readTable(t, dir+"/out/summary.csv") {
		summary += fmt.Sprintln(row["file"], row["status"], row["events"], row["message"])
	}
	wantText(t, summary, "clean.csv ok 2", "flat.csv ok 0 no events: every line is constant", "gap.csv error  line 3", "shorter than its template")
	if strings.Contains(summary, "pulse") {
		t.Error("the template was taken as an input")
	}
	if !bytes.Equal(readFile(t, dir+"/out/clean.csv.events.csv"), readFile(t, dir+"/out/european.csv.events.csv")) {
		t.Error("the two tables give different events")
	}
	for i, row := range readTable(t, dir+"/out/clean.csv.events.csv") {
		position := []float64{60.3, 66.8}[i]
		spikesNear(t, row, "position", position, 0.1)
		spikesNear(t, row, "time", 1+0.002*position, 0.0002)
		spikesNear(t, row, "height", float64(3-i), 0.1)
		wantText(t, row["signal"], "'=volts")
	}
	if _, err := png.Decode(bytes.NewReader(readFile(t, dir+"/out/clean.csv.fit.png"))); err != nil {
		t.Error(err)
	}
	wantText(t, string(readFile(t, dir+"/out/report.html")), "clean.csv.fit.png", "shorter than its template")
}

func TestSpikesReportsAnUncertifiedSolve(t *testing.T) {
	dir := t.TempDir()
	spikesPut(t, dir, "a.csv", strings.Repeat("1.5\n-2\n0.25\n", 8))
	said := orientpipe(t, dir, 0, "spikes", "a.csv", "-o", "out", "--template", "gauss:s=1", "--raw", "--signed", "--lambda", "1e-20", "--no-report")
	wantText(t, said.stderr, "not certified")
	if row := readTable(t, dir+"/out/summary.csv")[0]; row["certified"] != "no" || !strings.Contains(row["message"], "not certified") {
		t.Errorf("got %v", row)
	}
}

func TestSpikesInImagesWithShardsAndResume(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "deep/c"} {
		spikesPut(t, dir, "in/"+name+".png", spikesBars(t))
	}
	args := []string{"spikes", "in", "--noise", "0.005", "--seed", "4", "-o"}
	orientpipe(t, dir, 0, append(args, "whole", "--workers", "1")...)
	spikesNear(t, readTable(t, dir+"/whole/summary.csv")[0], "blur", 1.2, 0.05)
	events := readTable(t, dir+"/whole/a.png.events.csv")
	if len(events) != 40 {
		t.Fatalf("%d events", len(events))
	}
	for i, row := range events {
		spikesNear(t, row, "x", []float64{20.25, 41.6}[i%2], 0.1)
		spikesNear(t, row, "y", float64(i/2), 0)
		spikesNear(t, row, "amplitude", []float64{120, -120}[i%2], 4)
		if i%2 == 0 {
			spikesNear(t, row, "width", 41.6-20.25, 0.15)
		}
	}

	orientpipe(t, dir, 0, append(args, "parts", "--shard", "1/2")...)
	orientpipe(t, dir, 0, append(args, "parts", "--shard", "2/2")...)
	orientpipe(t, dir, 0, "merge", "parts")
	for _, name := range []string{"summary.csv", "report.html", "deep/c.png.events.csv", "b.png.events.png"} {
		if !bytes.Equal(readFile(t, dir+"/whole/"+name), readFile(t, dir+"/parts/"+name)) {
			t.Errorf("%s differs after merging", name)
		}
	}

	before, _ := os.Stat(dir + "/whole/a.png.events.csv")
	orientpipe(t, dir, 0, append(args, "whole")...)
	if after, _ := os.Stat(dir + "/whole/a.png.events.csv"); !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		t.Error("a finished input was redone")
	}
}

func TestSpikesPairsTheEdgesThatAreKept(t *testing.T) {
	dir, picture := t.TempDir(), image.NewGray(image.Rect(0, 0, 90, 4))
	for i := range picture.Pix { // a bar from 19.5 to 69.5, with a dark stripe
		if x := i % 90; x >= 40 && x < 48 {
			picture.Pix[i] = 120
		} else if x >= 20 && x < 70 {
			picture.Pix[i] = 200
		}
	}
	var b bytes.Buffer
	must(t, png.Encode(&b, picture))
	spikesPut(t, dir, "a.png", b.String())
	for height, want := range map[string]float64{"0": 20, "120": 50} {
		orientpipe(t, dir, 0, "spikes", "a.png", "-o", height, "--min-height", height)
		spikesNear(t, readTable(t, dir+"/"+height+"/a.png.events.csv")[0], "width", want, 0.1)
	}
}

func TestSpikesOnAPhoto(t *testing.T) {
	corpus := os.Getenv("ORIENTPIPE_CORPUS")
	if corpus == "" {
		t.Skip("ORIENTPIPE_CORPUS is not set")
	}
	path, dir := filepath.Join(corpus, "photos", "camera.png"), t.TempDir()
	picture, err := png.Decode(bytes.NewReader(readFile(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	path, _ = filepath.Abs(path)
	orientpipe(t, dir, 0, "spikes", path, "-o", "out", "--no-report")
	found := map[image.Point]float64{}
	for _, row := range readTable(t, dir+"/out/camera.png.events.csv") {
		spikesNear(t, row, "amplitude", 0, 1.1*255)
		x, _ := strconv.ParseFloat(row["x"], 64)
		y, _ := strconv.Atoi(row["line"])
		found[image.Pt(int(x), y)], _ = strconv.ParseFloat(row["amplitude"], 64)
	}
	var visible, traced int
	for grey, y := picture.(*image.Gray), 0; y < grey.Rect.Dy(); y++ {
		for x := range grey.Rect.Dx() - 1 {
			if step := float64(grey.GrayAt(x+1, y).Y) - float64(grey.GrayAt(x, y).Y); math.Abs(step) > 50 {
				visible++
				if max(found[image.Pt(x-1, y)]/step, found[image.Pt(x, y)]/step, found[image.Pt(x+1, y)]/step) > 0.5 {
					traced++
				}
			}
		}
	}
	if t.Logf("%d of %d steps over 50 grey levels have an event", traced, visible); traced < visible*95/100 {
		t.Fail()
	}
}

func TestSpikesUsage(t *testing.T) {
	dir := t.TempDir()
	spikesPut(t, dir, "a.csv", spikesTrace())
	spikesPut(t, dir, "a.png", spikesBars(t))
	spikesPut(t, dir, "zero.csv", "0\n0\n0\n")
	for flags, want := range map[string]string{
		"--template gauss:s=2 --lambda 0":       "--lambda must be a positive",
		"--template gauss:s=2 --noise 0.1":      "--noise is for images",
		"--template gauss:s=2 --delta 1e-7":     "too fine",
		"--template gauss:s=0.3":                "too narrow",
		"--template gauss:sigma=2":              "as in gauss:s=2",
		"--template gammatone:n=4":              "b is missing",
		"--template gaus:s=2":                   "no such file or built-in",
		"--template zero.csv":                   "zero everywhere",
		"--template learn:9":                    "from 1 to 8",
		"--template learn --template gauss:s=2": "the only template",
		"--template gauss:s=2 --min-gap -1":     "0 or more",
		"--template gauss:s=2 --save noise":     "only baseline",
		"--method lasso":                        "polar, taylor, bp",
		"--scan 1,2,3":                          "X0,Y0,X1,Y1",
		"--features corners":                    "edges, lines",
		"--blur 0.01":                           "--blur",
	} {
		wantText(t, orientpipe(t, dir, 2, append([]string{"spikes", "a.csv", "-o", "out"}, strings.Fields(flags)...)...).stderr, want)
	}
	wantText(t, orientpipe(t, dir, 1, "spikes", "a.csv", "-o", "out").stderr, "needs --template")
	wantText(t, orientpipe(t, dir, 1, "spikes", "a.png", "-o", "out", "--template", "gauss:s=2").stderr, "this is an image")
}
