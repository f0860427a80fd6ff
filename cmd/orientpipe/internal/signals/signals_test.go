package signals

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) (*Set, error) {
	set, err := Open(path)
	if err == nil {
		t.Cleanup(set.Close)
	}
	return set, err
}

// samplesOf reads each signal in two pieces.
func samplesOf(set *Set) (all [][]float64) {
	for k := range set.Count {
		start, _ := set.Read(k, 0, set.Len(k)/2)
		rest, _ := set.Read(k, set.Len(k)/2, set.Len(k))
		all = append(all, append(start, rest...))
	}
	return all
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "time,volts\n2,0.5\n2.5,-1.25\n3,1200.05\n3.5,3\n4,-0.5\n"
	european := strings.NewReplacer(",", ";", ".", ",").Replace(clean)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	timed := map[string]string{
		"clean":           clean,
		"no heading":      clean[11:],
		"mark":            "\ufeff" + clean[11:],
		"utf-16":          wide,
		"windows":         strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"empty rows":      "\n" + strings.ReplaceAll(clean, "\n", "\n,\n\n"),
		"title":           "Run 7; cell 2, \"left\"\nRate,2\n\n" + clean,
		"units":           strings.Replace(clean, "volts\n", "volts\ns,V\n", 1),
		"no units":        strings.Replace(clean, "volts\n", "volts\n-,-\n", 1),
		"remark":          clean + "End of data\n",
		"spaces":          "# " + strings.ReplaceAll(clean, ",", "   "),
		"padded":          strings.ReplaceAll(clean, ",", " , "),
		"trailing commas": strings.ReplaceAll(clean, "\n", ",\n"),
		"european":        "sep=;\n" + european,
		"european groups": strings.Replace(european, "1200", "1.200", 1),
		"european tabs":   strings.ReplaceAll(european, ";", "\t"),
		"quoted commas":   `"` + strings.NewReplacer(";", `","`, "\n", "\"\n\"").Replace(european) + `"`,
		"grouped":         strings.Replace(clean, "1200.05", `"1,200.05"`, 1),
		"minus signs":     strings.ReplaceAll(clean, "-", "−"),
		"index and label": ",t,v,note\n0,2,0.5,a\n1,2.5,-1.25,b\n2,3,1200.05,\n3,3.5,3,c\n4,4,-0.5,d\n",
		"time last":       "0.5,2\n-1.25,2.5\n1200.05,3\n3,3.5\n-0.5,4\n",
	}
	untimed := map[string]string{
		"one column":     "0.5\n-1.25\n1200.05\n3\n-0.5",
		"decimal commas": "0,5\n-1,25\n1200,05\n3\n-0,5\n",
		"with a heading": "volts, raw\n0,5\n-1,25\n1200,05\n3\n-0,5\n",
		"one row":        "0.5,-1.25,1200.05,3,-0.5\n",
		"local dates":    "1/2/2024,0.5\n2/2/2024,-1.25\n3/2/2024,1200.05\n4/2/2024,3\n5/2/2024,-0.5\n",
	}
	for hasClock, tables := range map[bool]map[string]string{true: timed, false: untimed} {
		for name, text := range tables {
			set, err := open(t, write(t, "a.csv", text))
			switch {
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case !reflect.DeepEqual(samplesOf(set), [][]float64{{0.5, -1.25, 1200.05, 3, -0.5}}):
				t.Errorf("%s: %v", name, samplesOf(set))
			case hasClock != (set.Clock != nil) || hasClock && set.Clock.Time(1.5) != 2.75:
				t.Errorf("%s: the clock is %+v", name, set.Clock)
			}
		}
	}
}

func TestColumnsAndClocks(t *testing.T) {
	for _, c := range []struct {
		text string
		want [][]float64
		time float64 // at position 1
	}{
		{"a,b\n3,25\n1,7\n4,12\n", [][]float64{{3, 1, 4}, {25, 7, 12}}, 0},
		{"a,b\n3.5,2\n1,7\n4,1\n2,\n", [][]float64{{3.5, 1, 4, 2}, {2, 7, 1}}, 0},
		{"10,25\n20,7\n30,12\n", [][]float64{{25, 7, 12}}, 20},
		{"1\n2\n3\n", [][]float64{{1, 2, 3}}, 0},
		{"when,v\n2024-05-01 23:59:59.5,3\n2024-05-02 00:00:00,1\n2024-05-02 00:00:00.5,2\n", [][]float64{{3, 1, 2}}, 0.5},
		{"t,v\n0,3\n0.3,1\n0.7,2\n1.0,1\n", [][]float64{{3, 1, 2, 1}}, 1.0 / 3},
	} {
		set, err := open(t, write(t, "a.csv", c.text))
		if err != nil || !reflect.DeepEqual(samplesOf(set), c.want) || (set.Clock == nil) != (c.time == 0) || c.time != 0 && set.Clock.Time(1) != c.time {
			t.Errorf("%q: %+v, %v", c.text, set, err)
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "empty",
		"just\nwords\n":                    "no column of numbers",
		"3,25\n1,7\n4,12\n":                "two whole numbers or one",
		"\"1,250\"\n\"3,000\"\n12\n":       "decimals or thousands",
		"v\n1.5\nNaN\n2.5\n":               `line 3, column 1: "NaN"`,
		"v\n1.5\n1.5\noverload\n2.5\n":     `line 4, column 1: "overload"`,
		"a,b\n1.5,\n1,2\n3,1\n":            "line 2, column 2 is empty",
		"v\nN/A\n1.5\n1\n":                 `line 2, column 1: "N/A"`,
		"a;b\n1,5;2\n2.5;1\n1;3\n":         "for decimals",
		"t,v\n0,1\n1,.5\n2,1\n3,0\n9,1\n":  "line 6 moves it by 6",
		"t,v\n,1.5\n1,2\n2,1\n":            "line 2, column 1 is empty",
		"v\nca. 1.5\n2\n1\n":               `line 2, column 1: "ca. 1.5"`,
		"v\n1.5\n\"\"\n1\n2\n":             "line 3, column 1 is empty",
		"t,v\n0,1.5\n1,(2)\n2,(1)\n3,1\n":  `line 3, column 2: "(2)"`,
		"time,v\n0.5,\n1,\n1.5,\n":         "no column of numbers beside",
		"PK\x03\x04\x00\x00":               "save a spreadsheet as CSV",
		wav(2, 2, "\x00\x00\x00\x00"):      "compressed",
		wav(1, 2, "\x00\x00\x00\x00")[:46]: "cut short",
	} {
		if _, err := open(t, write(t, "a.csv", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func pack(values ...any) string {
	var data []byte
	for _, v := range values {
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return string(data)
}

// wav returns a file of two channels at 8 kHz.
func wav(encoding, width uint16, data string) string {
	format := pack(encoding, uint16(2), uint32(8000), 16000*uint32(width), 2*width, 8*width)
	if width == 4 {
		format = pack(uint16(0xfffe)) + format[2:] + pack(uint16(22), 8*width, uint32(3), encoding, [14]byte{})
	}
	body := "WAVEfmt " + pack(uint32(len(format))) + format + "data" + pack(uint32(len(data))) + data
	return "RIFF" + pack(uint32(len(body))) + body
}

func TestWaveEncodings(t *testing.T) {
	for i, file := range []string{
		wav(1, 1, "\xc0\x00\x80\x60"),
		wav(1, 2, pack([]int16{1 << 14, math.MinInt16, 0, -1 << 13})),
		wav(1, 3, "\x00\x00\x40\x00\x00\x80\x00\x00\x00\x00\x00\xe0"),
		wav(1, 4, pack([]int32{1 << 30, math.MinInt32, 0, -1 << 29})),
		wav(3, 4, pack([]float32{0.5, -1, 0, -0.25})),
		wav(3, 8, pack([]float64{0.5, -1, 0, -0.25})),
		"RF64\xff\xff\xff\xffWAVEds64" + pack(uint32(28), []uint64{92, 8, 2}, uint32(0)) + wav(1, 2, "")[12:40] +
			pack(uint32(math.MaxUint32), []int16{1 << 14, math.MinInt16, 0, -1 << 13}) + "LIST\x04\x00\x00\x00INFO",
		"RIFX\x00\x00\x00\x30WAVEfmt \x00\x00\x00\x10\x00\x01\x00\x02\x00\x00\x1f\x40\x00\x00\xbb\x80\x00\x06\x00\x18" +
			"data\x00\x00\x00\x0c\x40\x00\x00\x80\x00\x00\x00\x00\x00\xe0\x00\x00",
	} {
		set, err := open(t, write(t, "sound", file))
		if err != nil || !reflect.DeepEqual(samplesOf(set), [][]float64{{0.5, 0}, {-1, -0.25}}) || set.Clock.Time(4000) != 0.5 {
			t.Errorf("file %d: %+v, %v", i, set, err)
		}
	}
}

func TestArrays(t *testing.T) {
	whole := [][]float64{{1, 2, 3, 4, 5, 6, 7, 8}}
	for shape, want := range map[string][][]float64{"8,": whole, "8, 1": whole, "2, 4": {{1, 2, 3, 4}, {5, 6, 7, 8}}, "2, 2, 2": nil} {
		header := fmt.Sprintf("%-117s\n", "{'descr': '<f8', 'fortran_order': False, 'shape': ("+shape+"), }")
		set, err := open(t, write(t, "a.npy", "\x93NUMPY\x01\x00"+pack(uint16(len(header)))+header+pack(whole[0])))
		if (err != nil) != (want == nil) || err == nil && !reflect.DeepEqual(samplesOf(set), want) {
			t.Errorf("shape %s: %+v, %v", shape, set, err)
		}
	}
}

func TestArrayInFortranOrder(t *testing.T) {
	header := fmt.Sprintf("%-117s\n", "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 1, 4), }")
	set, err := open(t, write(t, "a.npy", "\x93NUMPY\x01\x00"+pack(uint16(len(header)))+header+pack([]int16{1, 5, 2, 6, 3, 7, 4, 8})))
	if err != nil || !reflect.DeepEqual(samplesOf(set), [][]float64{{1, 2, 3, 4}, {5, 6, 7, 8}}) {
		t.Errorf("%+v, %v", set, err)
	}
}

func TestHeadingsThatNeedANote(t *testing.T) {
	for _, c := range []struct {
		text, note string
		want       [][]float64
	}{
		{"0\n0.5\n0.0\n2.5\n", "as pandas does", [][]float64{{0.5, 0, 2.5}}},
		{"0,1\n0.5,2.0\n0.0,3.0\n2.5,1e-05\n", "as pandas does", [][]float64{{0.5, 0, 2.5}, {2, 3, 1e-5}}},
		{"0,1,2\n5,2,7\n0,3,1\n2,1,4\n", "as pandas does", [][]float64{{5, 0, 2}, {2, 3, 1}, {7, 1, 4}}},
		{"0\n5\n0\n2\n", "taken as a sample", [][]float64{{0, 5, 0, 2}}},
		{"0.0\n0.5\n0.0\n2.5\n", "", [][]float64{{0, 0.5, 0, 2.5}}},
		{"a,b,c\n1.5,,2\n1,,3\n2,,1\n", `column 2, "b", was passed over`, [][]float64{{1.5, 1, 2}, {2, 3, 1}}},
	} {
		set, err := open(t, write(t, "a.csv", c.text))
		if err != nil || !reflect.DeepEqual(samplesOf(set), c.want) || (c.note == "") != (set.Notes == nil) || !strings.Contains(fmt.Sprint(set.Notes), c.note) {
			t.Errorf("%q: %+v, %v", c.text, set, err)
		}
	}
}

func TestEveryRowOfALongTableIsChecked(t *testing.T) {
	whole := strings.Repeat("1;2\n3;1\n", 10000)
	set, err := open(t, write(t, "a.csv", whole+"2,5;0\n"+whole+"End\n"))
	if err != nil || set.Len(0) != 40001 || samplesOf(set)[0][20000] != 2.5 {
		t.Errorf("a decimal comma in the middle: %v", err)
	}
	if _, err := open(t, write(t, "a.csv", whole+"lost;0\n"+whole)); err == nil || !strings.Contains(err.Error(), "line 20001") {
		t.Errorf("a word in the middle: %v", err)
	}
}

func TestIsSignal(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"a.CSV", "", true}, {"sound", wav(1, 1, "ab"), true}, {"trace.txt", strings.Repeat("1.5 2\n", 20), true},
		{"README.txt", strings.Repeat("Recorded on day 2\n", 20), false}, {"a.png", "\x89PNG", false},
	} {
		if IsSignal(write(t, c.name, c.content)) != c.want {
			t.Errorf("%s: want %v", c.name, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("t;v\n0;1,5\n1;2\n2;1\n"))
	f.Add([]byte(wav(1, 2, "abcdefgh")))
	f.Fuzz(func(t *testing.T, data []byte) {
		parse := parseTable
		if len(data) >= 12 && string(data[8:12]) == "WAVE" {
			parse = openWave
		}
		if set, err := parse(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err == nil && len(samplesOf(set)) == 0 {
			t.Error("no signal and no error")
		}
	})
}
