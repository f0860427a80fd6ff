package layers

import (
	"bytes"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/orientpipe/orientpipe/"

// floors go by the longest folder that holds a package.
var floors = map[string]int{
	"raster": 0, "internal": 0,
	"filters": 1, "channels": 1, "imageio": 1, "samples": 1, "cbp": 1,
	"decoders": 2, "measure": 2, "regions": 2,
	"pipeline": 3, "volume": 3, "visualize": 3,
	"cmd/orientpipe/internal": 4,
	"cmd/orientpipe":          5, "bench": 5, "scripts": 5,
}

func floor(t *testing.T, pkg string) int {
	for folder := pkg; folder != "."; folder = path.Dir(folder) {
		if floor, ok := floors[folder]; ok {
			return floor
		}
	}
	t.Fatalf("%s is on no floor: add it here and to docs/architecture.md", pkg)
	return 0
}

// eachFile visits the Go files for every system, parsed, with the folder of their package.
func eachFile(t *testing.T, visit func(pkg string, isTest bool, file *ast.File)) {
	root := os.DirFS("../..")
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err == nil {
			visit(path.Dir(name), strings.HasSuffix(name, "_test.go"), file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoImportRunsUpwards(t *testing.T) {
	checked := 0
	eachFile(t, func(pkg string, isTest bool, file *ast.File) {
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if !ours || isTest {
				continue
			}
			if checked++; floor(t, imported) > floor(t, pkg) {
				t.Errorf("%s, on floor %d, imports %s from floor %d", pkg, floor(t, pkg), imported, floor(t, imported))
			}
			if imported == "internal/oracle" {
				t.Errorf("%s imports the oracle, which must stay independent of the product", pkg)
			}
		}
	})
	if checked == 0 {
		t.Error("no import was found")
	}
}

func TestEveryPublicPackageHasARunnableExample(t *testing.T) {
	hasExample := map[string]bool{}
	eachFile(t, func(pkg string, isTest bool, file *ast.File) {
		if floor(t, pkg) <= 3 && !strings.Contains(pkg, "internal") {
			hasExample[pkg] = hasExample[pkg] || isTest && slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
		}
	})
	for pkg, has := range hasExample {
		if !has {
			t.Errorf("%s has no example with an output", pkg)
		}
	}
}

func TestThePipelinesDocumentationFitsOneScreen(t *testing.T) {
	const terminalRows = 24
	text, err := exec.CommandContext(t.Context(), "go", "doc", module+"pipeline").Output()
	if lines := bytes.Count(text, []byte("\n")); err != nil || lines > terminalRows {
		t.Errorf("go doc prints %d lines (error: %v)", lines, err)
	}
}
