package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

// viewer is a running `orientpipe view`.
type viewer struct {
	t       testing.TB
	address string
	cmd     *exec.Cmd
}

// startViewer keeps its drafts in dir.
func startViewer(t testing.TB, dir string, args ...string) viewer {
	cmd := process(t, dir, append([]string{"view", "--no-open"}, args...)...)
	for _, name := range []string{"XDG_CONFIG_HOME", "HOME", "AppData"} {
		cmd.Env = append(cmd.Env, name+"="+filepath.Join(dir, "home"))
	}
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	line, err := bufio.NewReader(out).ReadString('\n')
	v := viewer{t, strings.TrimSpace(line), cmd}
	if t.Cleanup(v.stop); err != nil || !strings.HasPrefix(line, "http://127.0.0.1:") {
		t.Fatalf("the first line is %q: %v", line, err)
	}
	return v
}

func (v viewer) stop() {
	_ = v.cmd.Process.Kill() // it may have ended
	_ = v.cmd.Wait()
}

func (v viewer) send(method, path, body string, change func(*http.Request)) (status int, answer []byte) {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.address+path, strings.NewReader(body))
	if must(v.t, err); change != nil {
		change(request)
	}
	response, err := http.DefaultClient.Do(request)
	must(v.t, err)
	answer, err = io.ReadAll(response.Body)
	must(v.t, err)
	must(v.t, response.Body.Close())
	return response.StatusCode, answer
}

func (v viewer) ask(method, path, body string) []byte {
	v.t.Helper()
	status, answer := v.send(method, path, body, nil)
	if status != http.StatusOK {
		v.t.Fatalf("%s gives %d: %s", path, status, answer)
	}
	return answer
}

func decodePNG(t testing.TB, data []byte) image.Image {
	picture, err := png.Decode(bytes.NewReader(data))
	must(t, err)
	return picture
}

func TestTheViewerRefusesOthers(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "in/a.tif"), stripes(20))
	saveText(t, dir, "orientpipe-results/private.txt", "private")
	v := startViewer(t, dir, "in")
	path := func(to string) func(*http.Request) { return func(r *http.Request) { r.URL.Path = to } }
	for name, change := range map[string]func(*http.Request){
		"no token":       path("/session"),
		"the bare page":  path("/"),
		"a wrong token":  path("/AAAAAAAAAAAAAAAAAAAAAAAAAA/session"),
		"another host":   func(r *http.Request) { r.Host = "elsewhere.invalid:" + r.URL.Port() },
		"another origin": func(r *http.Request) { r.Header.Set("Origin", "http://elsewhere.invalid") },
		"a local origin": func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") },
	} {
		if status, answer := v.send("GET", "session", "", change); status != http.StatusForbidden || bytes.Contains(answer, []byte("a.tif")) {
			t.Errorf("%s gives %d: %s", name, status, answer)
		}
	}
	if status, _ := v.send("GET", "session", "", func(r *http.Request) { r.Host = "localhost:9" }); status != http.StatusOK {
		t.Errorf("the near end of a tunnel gives %d", status)
	}
	for path, words := range map[string]string{
		"image?image=1": "no such image", "image?image=../a.tif": "no such image", "results/private.txt": "no report yet",
		"image?--mask=in/a.tif": "only on the command line", "image?--relative-to=in/a.tif": "only on the command line",
		"image?--sigma=9000": "--sigma", "tile?x=9&layer=hue": "no such x", "tile?layer=channels": "no such layer",
	} {
		_, answer := v.send("GET", path, "", nil)
		wantText(t, string(answer), words)
	}
}

func TestTilesAreMapsPixels(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "a.tif"), samples.Fibres(700, 600, 500, 20, 90, 1).WithNoise(0.05, 1).Image)
	v := startViewer(t, dir, "a.tif", "--crop", "10,20,650,560")
	for _, flags := range [][]string{{"--relative-to=300,200"}, {"--relative-to=30,20", "--preset=tensor", "--rotate=20", "--noise=0.1", "--colormap=perceptual"}} {
		_, out := summaryOf(t, dir, 0, append(flags, "a.tif", "--crop", "10,20,650,560", "--save", "hue,overlay,vectors,relative")...)
		for _, layer := range []string{"hue", "overlay", "vectors", "relative"} {
			whole, covered := decodePNG(t, readFile(t, filepath.Join(out, "a.tif."+layer+".png"))), 0
			for i := range 4 {
				tile := decodePNG(t, v.ask("GET", fmt.Sprintf("tile?layer=%s&x=%d&y=%d&%s", layer, i%2, i/2, strings.Join(flags, "&")), ""))
				for j := range tile.Bounds().Dx() * tile.Bounds().Dy() {
					x, y := j%tile.Bounds().Dx(), j/tile.Bounds().Dx()
					if covered++; tile.At(x, y) != whole.At(x+i%2*384, y+i/2*384) {
						t.Fatalf("%v: %s differs at %d, %d of tile %d", flags, layer, x, y, i)
					}
				}
			}
			if covered != 650*560 {
				t.Errorf("the tiles have %d pixels", covered)
			}
		}
	}
}

func TestAPreviewIsTheMeanOfThePixels(t *testing.T) {
	dir, page := t.TempDir(), raster.NewPlane(4201, 1100)
	for i := range page.Pix { // a fine chequer, on a step at x = 2000
		page.Pix[i] = float32(100*((i%4201+i/4201)%2) + 100*min(1, i%4201/2000))
	}
	savePlanes(t, filepath.Join(dir, "a.tif"), page)
	tile := decodePNG(t, startViewer(t, dir, "a.tif", "--as-is").ask("GET", "tile?layer=input&level=2&x=1&--as-is=true", "")).(*image.Gray)
	if tile.Rect.Dy() != 275 || tile.GrayAt(499-384, 9).Y != 0 || tile.GrayAt(500-384, 9).Y != 255 {
		t.Errorf("the tile is %v, and has %v", tile.Rect, tile.Pix[9*tile.Stride+111:][:10])
	}
}

func TestDrawnNumbersAreTheCommands(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "in/a.tif"), samples.Fibres(300, 1400, 900, 20, 90, 1).WithNoise(0.05, 1).Image)
	savePlanes(t, filepath.Join(dir, "in/b.tif"), stripes(20))
	before := readFile(t, filepath.Join(dir, "in/a.tif"))
	v := startViewer(t, dir, "in", "-o", "out")
	v.ask("PUT", "regions", `[{"Name":"=one","Rings":[[{"X":20,"Y":250},{"X":250.5,"Y":270},{"X":100,"Y":600}]]},
		{"Name":"wall","Boundary":true,"Rings":[[{"X":0,"Y":0},{"X":90,"Y":0},{"X":30,"Y":900}]]},
		{"Name":"two","Rings":[[{"X":50,"Y":300},{"X":150,"Y":300},{"X":150,"Y":400},{"X":50,"Y":400}]]}]`)
	var live struct{ Table string }
	must(t, json.Unmarshal(v.ask("GET", "statistics?--sigma=4", ""), &live))
	wantText(t, string(v.ask("GET", "command?--sigma=4", "")), "orientpipe map in -o out --mask="+filepath.Join("out", "regions"), "--sigma=4")
	v.ask("POST", "save", "")
	orientpipe(t, dir, 0, "map", "in", "-o", "out", "--sigma=4", "--mask", "out/regions", "--relative-to", "out/boundaries")
	if table := string(readFile(t, filepath.Join(dir, "out/summary.csv"))); !strings.HasPrefix(table, live.Table) || strings.Count(live.Table, "\n") != 3 {
		t.Errorf("the viewer has\n%s\nand the command\n%s", live.Table, table)
	}
	// Someone without the drafts sees what was saved, and does not save over it.
	must(t, os.RemoveAll(filepath.Join(dir, "home")))
	saved := readFile(t, filepath.Join(dir, "out/regions/a.tif.geojson"))
	v.ask("PUT", "regions?image=1", `[{"Name":"more","Rings":[[{"X":2,"Y":2},{"X":50,"Y":2},{"X":9,"Y":40}]]}]`)
	if v.ask("POST", "save", ""); !bytes.Equal(saved, readFile(t, filepath.Join(dir, "out/regions/a.tif.geojson"))) {
		t.Error("the saved regions have changed")
	}
	if entries, _ := os.ReadDir(filepath.Join(dir, "in")); len(entries) != 2 || !bytes.Equal(before, readFile(t, filepath.Join(dir, "in/a.tif"))) {
		t.Error("the inputs have changed")
	}
}

func TestImageJRegionsFollowAnOrientationTag(t *testing.T) {
	dir := withFiles(t, "misread/orient4.tif")
	saveText(t, dir, "one.roi", string(readFile(t, "../../regions/testdata/roi/rectangle.roi")))
	var live struct{ Rows []map[string]any }
	must(t, json.Unmarshal(startViewer(t, dir, "in", "--mask", "one.roi").ask("GET", "statistics", ""), &live))
	rows, _ := summaryOf(t, dir, 0, "in", "--mask", "one.roi")
	wantCells(t, rows, "pixels centroid_y", fmt.Sprint(live.Rows[0]["pixels"], "|", live.Rows[0]["centroid_y"]))
}
