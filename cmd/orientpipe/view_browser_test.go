package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/browsertest"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/samples/solids"
)

// page is the viewer in a browser.
type page struct{ browsertest.Tab }

func openViewer(t testing.TB, address string) page {
	// The browser logs each refusal, a server that has gone, and advice on how OpenLayers finds what was clicked.
	return page{browsertest.Open(t, address, "Failed to load resource", "willReadFrequently")}
}

func (p page) wantText(selector, part string) {
	p.T.Helper()
	p.WantSoon(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, part))
}

// drawn waits until all tiles are on the screen.
func (p page) drawn() {
	p.T.Helper()
	browsertest.Evaluate[bool](p.Tab, `Promise.all([import("./stage.js"), import("./state.js")]).then(async ([{map}, {state}]) => {
		while (!state.shown) await new Promise(r => setTimeout(r, 2));
		return new Promise((r, fail) => { map.once("rendercomplete", () => r(true)); map.render(); setTimeout(() => fail(new Error("the tiles never came")), 30000); });
	})`)
}

// at returns the place on the screen of a point of the page.
func (p page) at(x, y float64) (float64, float64) {
	at := browsertest.Evaluate[[2]float64](p.Tab, fmt.Sprintf(`Promise.all([import("./stage.js"), import("./frame.js")]).then(([{map}, {toMap}]) => {
		const [x, y] = map.getPixelFromCoordinate(toMap({X: %v, Y: %v})), box = map.getViewport().getBoundingClientRect();
		return [box.left + x, box.top + y];
	})`, x, y))
	return at[0], at[1]
}

func (p page) drag(x0, y0, x1, y1 float64) {
	x0, y0 = p.at(x0, y0)
	x1, y1 = p.at(x1, y1)
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x0, y0), chromedp.MouseEvent(chromedp.MousePressed, x0, y0, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	for i := 1.0; i <= 4; i++ {
		p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x0+(x1-x0)*i/4, y0+(y1-y0)*i/4, chromedp.ButtonLeft))
	}
	p.Do(chromedp.MouseEvent(chromedp.MouseReleased, x1, y1, chromedp.ButtonLeft, chromedp.ClickCount(1)))
}

func (p page) press(keys string, options ...chromedp.KeyOption) {
	browsertest.Evaluate[bool](p.Tab, `new Promise(r => setTimeout(() => r(document.querySelector("#map").focus() ?? true), 20))`)
	p.Do(chromedp.KeyEvent(keys, options...))
}

func (p page) enter(selector, value string) {
	browsertest.Evaluate[bool](p.Tab, fmt.Sprintf(`Object.assign(document.querySelector(%q), {value: %q}).dispatchEvent(new Event("change", {bubbles: true}))`, selector, value))
}

func (p page) wantRegions(names ...string) {
	p.T.Helper()
	p.WantSoon(fmt.Sprintf(`[...document.querySelectorAll("#regions .name input")].map(e => e.value).join("|") === %q`, strings.Join(names, "|")))
}

func TestTheViewerInABrowser(t *testing.T) {
	dir, odd := t.TempDir(), "<img src=x>'&"
	halves := samples.Grating(400, 300, 30, 9).Image
	copy(halves.Pix[400*150:], samples.Grating(400, 150, -60, 9).Image.Pix)
	bar := filled(func(x, _ int) float32 { return float32(min(1, max(0, min(x-29, 50-x)))) })
	savePlanes(t, filepath.Join(dir, "in/a&amp;.tif"), halves)
	savePlanes(t, filepath.Join(dir, "in/b.tif"), bar, stripes(10), stripes(45))
	saveText(t, dir, "in/c.tif", "II*\x00 cut short")
	v := startViewer(t, dir, "in", "-o", "out", "--pixel-size", "0.5um")
	p := openViewer(t, v.address)
	p.wantText("#images", "a&amp;.tif")
	p.wantRegions("Whole image")
	p.drawn()

	x, y := p.at(100.5, 60.5)
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	p.wantText("#readout", "30.0°, coherence")

	// A rectangle is drawn, named, moved to the other half, resized, and put back.
	p.press("r")
	p.drag(40, 20, 140, 120)
	p.wantText(".numbers", "mean 30.0°")
	p.enter(".name input", odd)
	p.drag(90, 70, 90, 230)
	p.wantText(".numbers", "mean -60.0°")
	p.drag(140, 280, 300, 40)
	p.wantText(".numbers", "mean 30.")
	p.press("z", chromedp.KeyModifiers(chromedp.ModifierCtrl))
	p.wantText(".numbers", "mean -60.0°")
	p.press("e")
	p.drag(200, 20, 380, 120)
	p.press("p")
	for _, corner := range [][2]float64{{220, 180}, {380, 190}, {300, 280}, {220, 180}} {
		p.Do(chromedp.MouseClickXY(p.at(corner[0], corner[1])))
	}
	p.wantRegions(odd, "Region 2", "Region 3")
	p.Do(chromedp.Click(chromedp.CSS("#regions li:last-child button")))
	p.wantRegions(odd, "Region 2")
	p.press("c")
	p.Do(chromedp.MouseClickXY(p.at(5, 70)))
	p.wantText(".numbers", "relative")

	// Settings act, are refused in words, and can be compared.
	p.enter("[name=sigma]", "wide")
	p.wantText("#refused", "sigma")
	p.enter("[name=preset]", "paper")
	p.WantSoon(`document.querySelector("[name=channels]").value === "7"`)
	p.press("s")
	p.wantText("#captions", "tensor")

	// Another image, its planes, a profile, and one that fails.
	p.press("]")
	p.wantText("#axes", "Slice 1")
	p.drawn()
	p.press("l")
	p.drag(10, 30, 80, 30)
	p.wantText("#widths", "Widths: 10\u00a0µm")
	p.press(".")
	p.wantText(".numbers", "mean 10.0°")
	p.Do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{absolute(t, "../../regions/testdata/roi/oval.roi")}))
	p.wantRegions("oval")
	p.press("]")
	p.wantText("#failed", "c.tif cannot be shown")
	p.press("]")
	p.wantRegions(odd, "Region 2")
	p.Do(chromedp.Reload())
	p.wantRegions(odd, "Region 2")

	// All of it can be taken away.
	downloads := t.TempDir()
	p.Command("Page.setDownloadBehavior", fmt.Sprintf(`{"behavior":"allow","downloadPath":%q}`, downloads))
	p.Do(chromedp.Click(chromedp.CSS("#take")))
	p.wantText("#command", "--preset=tensor")
	for button, ending := range map[string]string{"#figure": "figure.png", "#table": "summary.csv", "#geojson": "geojson"} {
		p.Do(chromedp.Click(chromedp.CSS(button)))
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			if info, err := os.Stat(filepath.Join(downloads, "a&amp;.tif."+ending)); err == nil && info.Size() > 300 {
				break
			} else if time.Since(start) > 30*time.Second {
				t.Fatal("there is no", ending)
			}
		}
	}
	p.Do(chromedp.Click(chromedp.CSS("#run")))
	p.wantText("#report", "Open the report")
	p.wantText("#log", "c.tif")
	wantText(t, string(v.ask("GET", "results/report.html", "")), "Orientation report")
	wantCells(t, readTable(t, filepath.Join(dir, "out/summary.csv"))[:3], "region_name", odd, "Region 2", "oval")

	v.stop()
	p.Command("Page.bringToFront", "{}")
	p.wantText("#gone", "has stopped")
	p.Do(chromedp.Navigate(startViewer(t, dir, "in").address))
	p.wantRegions(odd, "Region 2")
	if browsertest.Evaluate[int](p.Tab, "document.images.length") != 0 {
		t.Error("a name has become markup")
	}
}

func TestTheViewerShowsWhatIsLeftOutAndWhatIsDamaged(t *testing.T) {
	dir := withFiles(t, "misread/fei_databar.tif")
	whole := readFile(t, "../../samples/fibres.png")
	clear(whole[len(whole)/2:][:100]) // its headers stay sound, so only its tiles fail
	saveText(t, dir, "in/torn.png", string(whole))
	p := openViewer(t, startViewer(t, dir, "in").address)
	p.wantText("#note", "left out: a data bar")
	p.Do(chromedp.Click(chromedp.CSS("#settings summary")), chromedp.Click(chromedp.CSS("[name=as-is]")))
	p.WantSoon(`document.querySelector("#note").hidden`)
	p.press("]")
	p.wantText("#note", "cannot decode the PNG")
}

func absolute(t testing.TB, path string) string {
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// BenchmarkViewer needs a large image in ORIENTPIPE_SLIDE. Its times are to the last tile on a screen of 1920 x 1080, and include the browser's.
func BenchmarkViewer(b *testing.B) {
	if os.Getenv("ORIENTPIPE_SLIDE") == "" {
		b.Skip("ORIENTPIPE_SLIDE is not set")
	}
	p := openViewer(b, "about:blank")
	p.Do(chromedp.EmulateViewport(1920, 1080))
	start := time.Now()
	v := startViewer(b, b.TempDir(), os.Getenv("ORIENTPIPE_SLIDE"))
	p.Do(chromedp.Navigate(v.address))
	p.drawn()
	first := time.Since(start)
	p.press("0")
	// A view that lay on the grid of tiles would need fewer.
	browsertest.Evaluate[bool](p.Tab, `import("./stage.js").then(({map}) => map.getView().adjustCenter([1111, 777]) ?? true)`)
	p.drawn()
	for i := 0; b.Loop(); i++ {
		browsertest.Evaluate[bool](p.Tab, fmt.Sprintf(`Promise.all([import("./settings.js"), import("./state.js"), import("./stage.js")]).then(([{set}, {on}, {map}]) => new Promise(r => {
			on(["settings"], () => map.once("rendercomplete", () => r(true)));
			set("inner", "%v");
		}))`, 1+float64(i)/1000))
	}
	browsertest.Evaluate[bool](p.Tab, `(async () => {
		for (let i = 0; i < 900; i++) {
			const slider = document.querySelector(["#sigma", "#rotate", "#noise"][Math.floor(i / 300)]);
			slider.value = Number(slider.min) + (slider.max - slider.min) * (i % 300) / 300;
			slider.dispatchEvent(new Event("input"));
			await new Promise(r => setTimeout(r, i % 10 ? 16 : 200));
		}
		return true;
	})()`)
	b.ReportMetric(float64(first.Milliseconds()), "ms-first")
	status, _ := os.ReadFile(fmt.Sprint("/proc/", v.cmd.Process.Pid, "/status")) // only on Linux
	var peak float64
	if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
		_, err := fmt.Sscan(rest, &peak)
		must(b, err)
		b.ReportMetric(peak/1024, "MiB-peak")
	}
}

func TestAStackHasDirectionsInThreeDimensions(t *testing.T) {
	dir := t.TempDir()
	savePlanes(t, filepath.Join(dir, "in/a.tif"), slicesOf(solids.Parallel(1, 40, 2, [3]float64{1, 0, 1}))...)
	savePlanes(t, filepath.Join(dir, "in/b.tif"), stripes(20))
	p := openViewer(t, startViewer(t, dir, "in").address)
	p.drawn()
	p.press("7")
	p.wantText("#note", "taken as cubes")
	x, y := p.at(20, 20)
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	p.wantText("#readout", "elevation 45.0°")
	p.press("]")
	p.WantSoon(`document.querySelector("#layers [value='3d']").hidden && document.querySelector("#layers [value=overlay]").ariaPressed === "true"`)
}
