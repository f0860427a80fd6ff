package figures

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

const claimsFile = "claims.csv"

// manifest is run.json, in the form by which the other commands know an output folder.
type manifest struct {
	Program  string   `json:"program"`
	Format   int      `json:"format_version"`
	Version  string   `json:"version"`
	Command  string   `json:"command"`
	Settings settings `json:"settings"`
	// Files are those that this run and earlier ones wrote.
	Files []string `json:"files"`
	// SharedFolder says that the folder also holds files of the user's.
	SharedFolder bool `json:"shared_folder"`
}

type settings struct {
	Figures []string `json:"figures"`
	Trials  int      `json:"trials,omitempty"`
}

// folder is the output folder.
type folder struct {
	dir string
	// saving guards manifest.
	saving   sync.Mutex
	manifest manifest
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

// claimFolder checks that nothing but earlier figures would be overwritten, and writes run.json.
func claimFolder(o Options, papers []Paper) (*folder, error) {
	out := &folder{dir: o.Out}
	m := manifest{Program: batch.Program, Format: batch.FormatVersion, Version: o.Version, Command: "figures", Settings: settings{Trials: o.Trials}}
	for _, p := range papers {
		for _, f := range p.Figures {
			m.Settings.Figures = append(m.Settings.Figures, f.Name)
		}
	}
	entries, err := os.ReadDir(o.Out)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, batch.Usagef("-o must name a folder: %w", err)
	}
	var earlier manifest
	if data, err := os.ReadFile(out.path(batch.ManifestFile)); err == nil {
		_ = json.Unmarshal(data, &earlier) // one that cannot be read is the user's
	}
	switch {
	case earlier.Program == m.Program && earlier.Command != m.Command:
		return nil, batch.Usagef("%s holds the results of orientpipe %s; choose another folder with -o", o.Out, earlier.Command)
	case earlier.Program == m.Program:
		m.SharedFolder, m.Files, entries = earlier.SharedFolder, earlier.Files, nil
	}
	for _, entry := range entries {
		name := entry.Name()
		m.SharedFolder = m.SharedFolder || !strings.HasPrefix(name, ".")
		if slices.Contains([]string{batch.ManifestFile, claimsFile, batch.ReportFile}, name) || isFigureFile(name) {
			return nil, batch.Usagef("%s was not written by orientpipe and could be overwritten; move it, or choose another folder with -o", out.path(name))
		}
	}
	if err := os.MkdirAll(o.Out, 0o777); err != nil {
		return nil, err
	}
	out.manifest = m
	return out, out.save()
}

func isFigureFile(name string) bool {
	return slices.Contains([]string{".png", ".svg", ".csv"}, filepath.Ext(name)) &&
		slices.ContainsFunc(Papers(), func(p Paper) bool { return strings.HasPrefix(name, p.Name+"-") })
}

// save lists files in run.json, and writes them so that each appears whole or not at all.
func (f *folder) save(files ...file) error {
	f.saving.Lock()
	defer f.saving.Unlock()
	for _, file := range files {
		f.manifest.Files = append(f.manifest.Files, file.name)
	}
	slices.Sort(f.manifest.Files)
	f.manifest.Files = slices.Compact(f.manifest.Files)
	data, err := json.MarshalIndent(f.manifest, "", "  ")
	if err != nil {
		return err
	}
	for _, file := range append([]file{{batch.ManifestFile, append(data, '\n')}}, files...) {
		partial := f.path("." + file.name + ".part")
		err := os.WriteFile(partial, file.data, 0o666)
		if err == nil {
			err = os.Rename(partial, f.path(file.name))
		}
		if err != nil {
			_ = os.Remove(partial) // the first error is the one to tell
			return err
		}
	}
	return nil
}
