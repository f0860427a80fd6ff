package report_test

import (
	"fmt"
	"image"
	"math"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/browsertest"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/report"
	"github.com/orientpipe/orientpipe/visualize"
)

// tab is a report open in headless Chromium.
type tab struct{ browsertest.Tab }

func open(t *testing.T, folder prefix) tab {
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(folder)), "/") + "report.html"}
	return tab{browsertest.Open(t, address.String())}
}

func evaluate[T any](b tab, expression string) T {
	b.T.Helper()
	return browsertest.Evaluate[T](b.Tab, expression)
}

// visible returns the text of the elements that match and are laid out.
func (b tab) visible(selector string) []string {
	b.T.Helper()
	return evaluate[[]string](b, fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.offsetParent).map(e => e.firstChild?.textContent ?? '')", selector))
}

// wantNames checks the order of the table and of the pictures.
func (b tab) wantNames(want ...string) {
	b.T.Helper()
	for _, selector := range []string{"tr[data-card] td:first-child", ".card h3"} {
		if got := b.visible(selector); !slices.Equal(got, want) {
			b.T.Errorf("%s: got %q, want %q", selector, got, want)
		}
	}
}

func (b tab) sortBy(heading string) {
	b.T.Helper()
	b.Do(chromedp.Click(fmt.Sprintf(`//section[h2="Images"]//th/button[.=%q]`, heading)))
}

// onTheMap returns a place on the first map, at fractions of its box.
func (b tab) onTheMap(across, down float64) (x, y float64) {
	b.T.Helper()
	box := evaluate[[4]float64](b, `(async () => {
		const map = document.querySelector("img[data-angles]");
		map.scrollIntoView({block: "center"});
		await map.decode();
		for (const _ of [1, 2]) await new Promise(requestAnimationFrame); // scrolling hides the read-out
		const box = map.getBoundingClientRect();
		return [box.x, box.y, box.width, box.height];
	})()`)
	return box[0] + across*box[2], box[1] + down*box[3]
}

func (b tab) wantReadout(across, down float64, want string) {
	b.T.Helper()
	x, y := b.onTheMap(across, down)
	b.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
	b.WantSoon(fmt.Sprintf("readout.hidden === %t && readout.textContent.startsWith(%q)", want == "", want))
}

func TestInABrowser(t *testing.T) {
	hostile := `x/<script>console.error("ran")</script> #1?&%41 é.tif`
	if runtime.GOOS == "windows" {
		hostile = "x/#1&%41 é.tif"
	}
	folder := newFolder(t)
	m := report.Map{Colormap: visualize.Perceptual}
	m.Add(hostile, "", measured(t, folder, hostile, image.Pt(600, 300), func(x, y int) float64 {
		switch {
		case x < 300:
			return -33.3
		case y < 150:
			return -20
		}
		return math.NaN()
	}))
	for _, input := range []struct {
		name  string
		angle float64
	}{{"y/10.tif", 9}, {"y/blank.tif", math.NaN()}, {"y/9.tif", 80}} {
		m.Add(input.name, "", measured(t, folder, input.name, image.Pt(50, 60), constant(input.angle)))
	}
	m.Fail("<img src=x>", "</td><script>console.error('ran')</script>")
	finish(t, &m, folder, "<b>", "y")
	b := open(t, folder)

	b.wantNames(hostile, "y/10.tif", "y/blank.tif", "y/9.tif")
	if got := b.visible("#failures td:first-child, pre"); !slices.Equal(got, []string{"<img src=x>", "orientpipe map '<b>' -o out"}) {
		t.Errorf("the failure and the command read %q", got)
	}
	// Every picture, and everything that one opens, must load.
	if n := evaluate[int](b, `Promise.all([...document.querySelectorAll("img, figure a")].map(
		e => Object.assign(new Image(), {src: e.src ?? e.href}).decode())).then(all => all.length)`); n < 24 {
		t.Errorf("there are only %d pictures", n)
	}

	if n := evaluate[int](b, `document.querySelectorAll("script[src]").length`); n != 0 {
		t.Errorf("%d maps' angles were loaded before they were needed", n)
	}
	b.wantReadout(0.25, 0.5, "-33.3°\ncoherence 0.75")
	b.wantReadout(0.75, 0.3, "-20.0°")
	b.wantReadout(0.75, 0.7, "no orientation")
	b.wantReadout(0.25, 0.1, "") // above the picture, which is wider than tall

	b.sortBy("Mean (°)")
	b.wantNames(hostile, "y/10.tif", "y/9.tif", "y/blank.tif")
	b.sortBy("Mean (°)")
	b.wantNames("y/9.tif", "y/10.tif", hostile, "y/blank.tif")
	b.sortBy("File")
	b.wantNames(hostile, "y/9.tif", "y/10.tif", "y/blank.tif")

	b.WantSoon(`document.querySelector(".finding").textContent.includes("between y and <b>")`)
	b.WantSoon(`document.querySelector(".card img").alt === "overlay" && !document.querySelector("[title]")`)
	b.WantSoon(`["Order", "Coherence", "Brightness", "Votes"].every(term => [...document.querySelectorAll(".terms dt")].some(e => e.textContent === term + ":"))`)
	b.WantSoon(`[...document.querySelectorAll("thead")].every(head => new Set([...head.rows[0].cells].map(e => e.textContent)).size === head.rows[0].cells.length)`)
	b.WantSoon(`document.querySelector("aside img").getBoundingClientRect().left >= document.querySelector(".cards").getBoundingClientRect().right`)
	for _, width := range []int{1024, 390} {
		b.Command("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width":%d,"height":800,"deviceScaleFactor":1,"mobile":%t}`, width, width < 500))
		b.WantSoon(fmt.Sprintf(`document.documentElement.scrollWidth <= %d && document.querySelector("td small").getBoundingClientRect().right < %[1]d`, width))
		b.WantSoon(`[...document.querySelectorAll("nav a")].every(link => {
			link.click();
			return document.querySelector(link.hash + " h2").getBoundingClientRect().top >= document.querySelector("nav").getBoundingClientRect().bottom;
		})`)
	}
	b.Command("Emulation.setTouchEmulationEnabled", `{"enabled":true}`)
	x, y := b.onTheMap(0.25, 0.5)
	b.Command("Input.dispatchTouchEvent", fmt.Sprintf(`{"type":"touchStart","touchPoints":[{"x":%v,"y":%v}]}`, x, y))
	b.Command("Input.dispatchTouchEvent", `{"type":"touchEnd","touchPoints":[]}`)
	if !evaluate[bool](b, `new Promise(done => setTimeout(done, 500)).then(() => !readout.hidden && readout.textContent.startsWith("-33.3°"))`) {
		t.Error("a tap does not read the angle")
	}
}

func TestFiveThousandImagesInABrowser(t *testing.T) {
	browsertest.Find(t)
	folder := newFolder(t)
	var m report.Map
	var names []string
	for i := range 5000 {
		names = append(names, fmt.Sprint("image ", i))
		pages := []report.MapPage{result(0, 1)}
		if i < 80 || i > 4880 { // those that will be shown
			pages = measured(t, folder, names[i], image.Pt(20, 20), constant(0))
		}
		m.Add(names[i], "", pages)
	}
	finish(t, &m, folder)
	b := open(t, folder)

	b.wantNames(names[:40]...)
	b.Do(chromedp.Click(chromedp.CSS(".pager .next")))
	b.wantNames(names[40:80]...)
	b.sortBy("File")
	b.sortBy("File")
	slices.Reverse(names)
	b.wantNames(names[:40]...)
	b.Do(chromedp.SendKeys(chromedp.CSS(".pager input"), "E 49"))
	b.Do(chromedp.Click(chromedp.CSS(".pager .next")))
	b.wantNames(names[40:80]...)

	// A reload shows what Back does in a browser that has not kept the page.
	b.Do(chromedp.Navigate(evaluate[string](b, `document.querySelector(".card a").href`)))
	evaluate[bool](b, "setTimeout(() => history.back()), true")
	b.Do(chromedp.WaitVisible(chromedp.CSS(".pager input")))
	for range 2 {
		b.WantSoon(`document.querySelector(".pager input").value === "E 49" && document.querySelector(".pager span").textContent === "41–80 of 111"`)
		b.wantNames(names[40:80]...)
		b.Do(chromedp.Reload())
	}

	b.Command("Emulation.setEmulatedMedia", `{"media":"print"}`)
	evaluate[bool](b, `dispatchEvent(new Event("beforeprint"))`)
	if rows, note := b.visible("tbody tr"), b.visible(".printed"); len(rows) != 111 || !strings.Contains(note[0], "111 of 5000") || !strings.Contains(note[0], "41–80 of 111") {
		t.Errorf("on paper there are %d rows, under %q", len(rows), note)
	}
}

func TestAnyReportsTableInABrowser(t *testing.T) {
	folder := newFolder(t)
	table := &report.Table{Columns: []report.Column{{Name: "Rank", Numeric: true}, {Name: "Decoder"}, {Name: "Holds"}}}
	for i := range 50 {
		table.Rows = append(table.Rows, report.Row{Cells: []string{fmt.Sprint(i), fmt.Sprint("deneve:", 100+i), ""}, Marked: i == 1})
	}
	page := report.Document{Sections: []report.Section{{Title: "Ranking", Table: table}}}
	if err := folder.WriteFile("report.html", page.Write); err != nil {
		t.Fatal(err)
	}
	b := open(t, folder)
	b.WantSoon(`new Set([...document.querySelectorAll("tbody td:last-child")].map(e => getComputedStyle(e).color)).size === 2`)
	b.Do(chromedp.SendKeys(chromedp.CSS(".pager input"), "ve:107"))
	if got := b.visible("td:first-child"); !slices.Equal(got, []string{"7"}) {
		t.Errorf("the filter leaves the ranks %q", got)
	}
}
