package view

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/regions"
)

// drawings returns those of every input, and the folders that there is anything for.
// Unless all are asked for, a --mask that has not been edited is not read.
func (s *Server) drawings(all bool) (drawings []maps.Drawn, folders map[string]string, err error) {
	drawings, folders = make([]maps.Drawn, len(s.inputs)), map[string]string{}
	for i, in := range s.inputs {
		if _, err := os.Stat(s.draftPath(in)); err != nil && !all && s.live.DrawnFile(in) != "" {
			continue
		}
		list, edited, err := s.shapes(in, func() (*imageio.Dataset, error) {
			file, err := imageio.Open(in.Path)
			if err != nil { // the run will say so
				return &imageio.Dataset{Pages: make([]imageio.Page, 1)}, nil //nolint:nilerr // as above
			}
			return file, file.Close() // its headers are enough
		})
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		if drawings[i] = sorted(list); edited && (drawings[i].Regions != nil || s.live.DrawnFile(in) != "") {
			folders["mask"] = filepath.Join(s.Out, regionsFolder)
		}
		if drawings[i].Outlines != nil {
			folders["relative-to"] = filepath.Join(s.Out, boundariesFolder)
		}
	}
	return drawings, folders, nil
}

// saveDrawings writes a GeoJSON for every input, so that map finds one for each. It returns the folders by their flags.
func (s *Server) saveDrawings() (folders map[string]string, err error) {
	s.drafting.Lock()
	defer s.drafting.Unlock()
	drawings, folders, err := s.drawings(true)
	for flag, folder := range folders {
		for i := 0; i < len(drawings) && err == nil; i++ {
			list := map[string][]regions.Region{"mask": drawings[i].Regions, "relative-to": drawings[i].Outlines}[flag]
			err = saveGeoJSON(savedPath(folder, s.inputs[i]), list)
		}
	}
	return folders, err
}

// saveGeoJSON keeps a file that differs, with a tilde after its name.
func saveGeoJSON(path string, list []regions.Region) error {
	var text bytes.Buffer
	if err := regions.WriteGeoJSON(&text, list); err != nil {
		return err
	}
	if earlier, err := os.ReadFile(path); bytes.Equal(earlier, text.Bytes()) {
		return nil
	} else if err == nil {
		if err := replace(path+"~", earlier); err != nil {
			return err
		}
	}
	return replace(path, text.Bytes())
}

func (s *Server) save(r *request) error {
	folders, err := s.saveDrawings()
	if err != nil {
		return err
	}
	return r.reply(folders)
}

// words returns what follows `orientpipe map` for a request's settings and some folders of drawings.
func (s *Server) words(r *request, folders map[string]string) (words []string) {
	for _, arg := range s.Args {
		if strings.HasPrefix(arg, "-") {
			arg = "./" + arg
		}
		words = append(words, arg)
	}
	for flag, folder := range folders {
		if flag != "mask" || r.query.Get("within") != "false" {
			r.flags[flag] = folder
		}
	}
	return slices.Concat(words, []string{"-o", s.Out}, spell(r.flags))
}

func (s *Server) command(r *request) error {
	_, folders, err := s.drawings(false)
	if err != nil {
		return err
	}
	return r.reply(object{"command": "orientpipe map " + shellescape.QuoteCommand(s.words(r, folders)), "drawn": folders["mask"] != ""})
}
