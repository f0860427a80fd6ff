package study

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/orientpipe/orientpipe/measure"
)

func places(d Design, names []string) (all []string) {
	for _, name := range names {
		all = append(all, d.Of(name).Group+":"+d.Of(name).Replicate)
	}
	return all
}

func TestFoldersMakeGroupsAndReplicates(t *testing.T) {
	for _, c := range []struct{ names, folders, want string }{
		{"a.tif b.tif", "", ": :"},
		{"c/1.tif t/m1/1.tif t/m2/day/1.tif key.png", "", "c: t:m1 t:m2 :"},
		{"old/c/m1/1.tif new/t/1.tif", "old/c new/t", "old/c:m1 new/t:"},
		{"c/1.tif c/t/1.tif", "c c/t", "c: c/t:"},
	} {
		names := strings.Fields(c.names)
		if got := strings.Join(places(ByFolders(names, strings.Fields(c.folders)), names), " "); got != c.want {
			t.Errorf("%s gives %s, want %s", c.names, got, c.want)
		}
	}
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	names := []string{"c/a.ome.tif", "c/be\u0301.tif", "t/a.ome.tif", "t/=d.tif"}
	const clean = "file,group,replicate\nc/a.ome.tif,wt,1\nc/bé.tif,wt,2\nt/a.ome.tif,ko,1\nt/=d.tif,ko,1\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	const placed = "wt:1 wt:2 ko:1 ko:1"
	for text, want := range map[string]string{
		clean: placed, wide: placed,
		"\ufeffsep=;\r\n" + strings.NewReplacer(",", ";", "\n", "\r\n").Replace(clean) + ";;\r\n":                                 placed,
		"My study\n\n Group , notes,File,Replicate\nwt,\"a, b\",c\\a,1\nwt ,, bé ,2\nko,,D:\\data\\t\\a.ome.tif,1\nko,,'=d.tif,1": placed,
		"file,group\nc,wt\nt/,ko\nt/=d,other":   "wt: wt: ko: other:",
		"file,group\nbé,wt\ngone.tif,ko":        ": wt: : :",
		"file,group\na.ome.tif,wt":              "may be c/a.ome.tif or t/a.ome.tif",
		"file,group\nc,wt\nc,ko":                "lines 2 and 3",
		"file,group\nx,wt":                      "no row names an input",
		"file,group\nc,wt\nt,WT":                "line 3 has WT",
		"file,group\nc,\n":                      "line 2 lacks",
		"file,group\nc,0,5 mg\n":                "more cells",
		"file,group\n":                          "no rows",
		"c,wt\n":                                "headings with file and group",
		"file,group\nc,caf\xe9":                 "CSV UTF-8",
		"PK\x03\x04\x14\x00\x06\x00 a workbook": "CSV UTF-8",
	} {
		path := filepath.Join(t.TempDir(), "groups.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var d Design
		rows, err := ReadTable(path)
		if err == nil {
			d, err = ByTable(names, rows)
		}
		if got := strings.Join(places(d, names), " "); err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
		if strings.Contains(text, "gone") && (len(d.Notes) != 2 || !strings.Contains(d.Notes[1], "gone.tif")) {
			t.Errorf("the notes are %q", d.Notes)
		}
	}
}

func region(order, anisotropy, mean float64) measure.Summary {
	histogram := make([]float64, measure.Bins)
	histogram[int(mean+90)] = 1
	return measure.Summary{Order: order, Anisotropy: anisotropy, Mean: mean, Histogram: histogram}
}

func analyse(inputs map[string][]Page) *Analysis {
	names := slices.Sorted(maps.Keys(inputs))
	s := New(ByFolders(names, nil))
	for _, name := range names {
		s.Add(name, inputs[name])
	}
	return s.Analyse()
}

func TestWhatIsAveragedAndWhatIsKeptApart(t *testing.T) {
	page := func(channel int, name string, slice int, regions ...measure.Summary) Page {
		return Page{Channel: channel, ChannelName: name, Slice: slice, Regions: regions}
	}
	blank := measure.Summary{Order: math.NaN(), Anisotropy: math.NaN(), Mean: math.NaN()}
	a := analyse(map[string][]Page{
		// Cells at right angles would cancel if they were pooled.
		"c/m1/1": {page(1, "actin", 1, region(0.6, 0, 0), region(0.4, 0, -90), blank), page(1, "actin", 2, region(0.8, 0, 0)), page(2, "dna", 1, region(0.1, 0, 0))},
		"c/m1/2": {page(1, "dna", 1, region(0.1, 0, 0)), page(2, "actin", 1, region(0.2, 0, 40))},
		"c/m2/1": {page(1, "actin", 1, region(0.8, 0, 0))},
		"t/m3/1": nil,
	})
	var table strings.Builder
	if err := a.WriteGroups(&table); err != nil {
		t.Fatal(err)
	}
	// The mice have 0.4 and 0.8, and with one degree of freedom the interval is 12.7062 standard errors.
	for _, row := range []string{"c,actin,order,2,0.600000,-1.941241,3.141241,,replicate,3,0", "c,dna,order,1,0.100000,,,", "t,actin,order,0,,,,,image,0,1"} {
		if !strings.Contains(table.String(), row) {
			t.Errorf("no row %s in\n%s", row, &table)
		}
	}
	if got := a.Sentences(5); !slices.Equal(got, []string{"t has no result and is not compared: 1 file failed."}) {
		t.Errorf("it says %q", got)
	}
	if aligned := a.Samples[0].Aligned.Normalised(); math.Abs(aligned[18]-8.0/9) > 1e-9 {
		t.Errorf("the aligned rose is %v", aligned)
	}
	if p := a.ByDepth(); len(p) != 1 || p[0].Means[Order][0].Value != 0.5 || p[0].Means[Order][1].Value != 0.8 || a.ByTime() != nil {
		t.Errorf("the profiles are %+v", p)
	}
}

func TestTheSentenceFitsTheData(t *testing.T) {
	for want, shift := range map[string]struct{ order, anisotropy, mean float64 }{
		"t is more aligned than c: order 0.52 against 0.32, a difference of 0.200 (95% interval 0.177 to 0.223, p < 0.001); anisotropy": {0.2, 0.2, 0},
		"c is more aligned than t: order 0.32 against 0.22, a difference of 0.100 (95% interval 0.077 to 0.123,":                        {-0.1, -0.1, 0},
		"t has a higher order than c, but anisotropy does not confirm it, so density or texture may differ":                             {0.2, -0.1, 0},
		"c has a higher anisotropy than t, but order does not confirm it, so density or texture may differ":                             {0.01, -0.1, 0},
		"No clear difference in alignment between t and c":                                                                              {0.01, 0, 0},
		"n = 5 and 5 images. Their directions differ: 42.1° against 12.1°, by 30.0°":                                                    {0, 0, 30},
	} {
		inputs := map[string][]Page{}
		for i := range 5 {
			v := 0.3 + 0.01*float64(i)
			inputs[fmt.Sprint("c/", i)] = []Page{{Regions: []measure.Summary{region(v, v, 10+float64(i))}}}
			inputs[fmt.Sprint("t/", i)] = []Page{{Regions: []measure.Summary{region(v+shift.order, v+shift.anisotropy, 10+float64(i)+shift.mean)}}}
		}
		if got := analyse(inputs).Sentences(5); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Animals differ more than their images do, so a test that counted images would be wrong most of the time.
func TestGroupsThatDoNotDifferSeldomSeemTo(t *testing.T) {
	const trials = 400
	random, alarms := rand.New(rand.NewPCG(8, 9)), 0
	for range trials {
		inputs := map[string][]Page{}
		for animal := range 12 {
			own := 0.4 + 0.1*random.NormFloat64()
			for view := range 5 {
				name := fmt.Sprintf("g%d/m%d/%d", animal%3, animal, view)
				for time := range 2 {
					v := own + 0.02*random.NormFloat64()
					inputs[name] = append(inputs[name], Page{Time: time + 1, Regions: []measure.Summary{region(v, v, 0)}})
				}
			}
		}
		if a := analyse(inputs); len(a.Comparisons) != 6 {
			t.Fatalf("%d comparisons", len(a.Comparisons))
		} else if strings.Contains(strings.Join(a.Sentences(6), ""), "more aligned") {
			alarms++
		}
	}
	if t.Log(alarms, "alarms in", trials); alarms == 0 || alarms > trials/20 {
		t.Errorf("%d of %d studies found a difference", alarms, trials)
	}
}
