package batch

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for args, want := range map[string]string{
		"d/control":                     "a.txt sub/b.txt",
		"d/control/":                    "a.txt sub/b.txt",
		"d/treated d/control":           "treated/a.txt control/a.txt control/sub/b.txt",
		"d/control/a.txt":               "a.txt",
		"d/control/sub/b.txt d/treated": "control/sub/b.txt treated/a.txt",
		"d/control ./d/control d/control/sub/b.txt": "a.txt sub/b.txt",
		"d/control/sub d/control":                   "sub/b.txt a.txt",
		"d/treated/../control/sub":                  "b.txt",
		"d/control/notes.md d/control/.hidden.txt":  "notes.md .hidden.txt",
		"d/control d/control2":                      "control/a.txt control/sub/b.txt control2/c.txt",
		".":                                         "d/control/a.txt d/control/sub/b.txt d/control2/c.txt d/treated/a.txt",
	} {
		t.Run(args, func(t *testing.T) {
			b := newBench(t, "d/control/a.txt", "d/control/sub/b.txt", "d/treated/a.txt", "d/control2/c.txt",
				"d/control/notes.md", "d/control/.hidden.txt", "d/control/.git/x.txt")
			b.run(into("out", strings.Fields(args)...), strings.Fields(want)...)
			if got := b.names("out"); got != want {
				t.Errorf("the summary lists %q", got)
			}
			for name := range strings.FieldsSeq(want) {
				if !strings.HasSuffix(b.read("out/"+name+".loud.txt"), strings.ToUpper(name)) {
					t.Errorf("%s has another input's output", name)
				}
			}
		})
	}
}

func TestNothingToDoIsAnError(t *testing.T) {
	b := newBench(t, "docs/notes.md", "in/a.txt")
	b.fails(into("out", "docs"), "no texts in docs")
	err := b.try(t.Context(), into("out", "in", "tpyo"))
	if _, usage := errors.AsType[UsageError](err); !usage {
		t.Errorf("a missing argument gave %v", err)
	}
	b.lacks("out")

	b.fails(into("out", "in", "docs"), "1 of 2 inputs failed")
	b.holds("out/summary.csv", "file,message,length,absent\nin/a.txt,,8,\ndocs,no texts in this folder,0,0\n")
}

func TestOutputsAreNeverInputs(t *testing.T) {
	b := newBench(t, "in/a.txt")
	b.run(into("in/out", "in"), "a.txt")
	b.run(into("in/out", "in"))
	b.run(into("in/out", "in/a.txt", "in/out")) // as in/* expands the second time
	b.run(into("second", "in"), "a.txt")
	b.fails(into("third", "in/out"), "no texts")

	t.Log("a copy without its hidden files, and a folder without its run.json")
	b.must(os.CopyFS("in/copy", os.DirFS("in/out")))
	b.must(os.RemoveAll("in/copy/" + stateDir))
	b.must(os.Remove("in/out/run.json"))
	b.run(into("third", "in"), "a.txt")

	t.Log("an output that is asked for by name")
	b.run(into("fourth", "second/a.txt.loud.txt"), "a.txt.loud.txt")
}

func TestOutputFolderMayHoldTheInputs(t *testing.T) {
	for _, out := range []string{"d/in", "d", "."} {
		t.Run(out, func(t *testing.T) {
			b := newBench(t, "d/in/a.txt", "d/in/sub/b.txt")
			b.run(into(out, "d/in"), "a.txt", "sub/b.txt")
			b.run(into(out, "d/in"))
			b.run(into(out, "d/in/a.txt", out+"/a.txt.loud.txt", out+"/summary.csv", "d/in/sub"))
			b.run(into("elsewhere", "."), "d/in/a.txt", "d/in/sub/b.txt")
			b.holds("d/in/a.txt", "d/in/a.txt")
		})
	}
}

func TestAuxiliaryFilesAreNotInputs(t *testing.T) {
	b := newBench(t, "in/a.txt", "in/masks/a.txt", "in/template.txt")
	b.job.Auxiliary = []string{"in/masks", "in/template.txt", ""}
	b.run(into("out", "in"), "a.txt")
	b.run(into("out", "in/a.txt", "in/masks", "in/template.txt"))
	b.run(into("own", "in/template.txt"), "template.txt")
}
