package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/volumes"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/measure"
)

func TestTheReadmesCommandsWork(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "samples"), os.DirFS("../../samples")))
	must(t, os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("../../docs")))
	ran := 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readFile(t, "../../README.md")), -1) {
		for line := range strings.Lines(block[1]) {
			command, _, _ := strings.Cut(strings.Replace(line, "go run ./cmd/", "", 1), "#")
			switch words := strings.Fields(command); {
			case strings.Join(words, " ") == "make test": // that is this
			case words[0] == "orientpipe":
				orientpipe(t, dir, 0, words[1:]...)
				readFile(t, filepath.Join(dir, words[slices.Index(words, "-o")+1], "report.html"))
				ran++
			default:
				t.Errorf("nothing tests %q", line)
			}
		}
	}
	if ran < 5 {
		t.Errorf("only %d commands were found", ran)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(string(readFile(t, page)), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestTheManualAndTheHelpCoverTheLists(t *testing.T) {
	wantAll := func(page, quote string, names []string) {
		t.Helper()
		text := string(readFile(t, "../../docs/"+page))
		for _, name := range names {
			if !strings.Contains(text, quote+name) {
				t.Errorf("docs/%s does not mention %s", page, name)
			}
		}
	}
	saveable, _ := maps.Saveable()
	wantAll("maps.md", "`", saveable)
	wantText(t, orientpipe(t, t.TempDir(), 0, "map", "--help").stdout, saveable...)
	saveable, _ = volumes.Saveable()
	wantAll("volumes.md", "`", slices.Concat(saveable, volumes.Columns()))
	for _, kind := range measure.Kinds() {
		for _, column := range kind.Columns {
			wantAll("statistics.md", "`", []string{column.Name})
		}
	}
	for _, format := range imageio.Formats() {
		wantAll("files.md", "", []string{format.Name})
	}
	for _, kind := range decoders.Kinds() {
		wantAll("method.md", "`", []string{kind.Name})
	}
}
