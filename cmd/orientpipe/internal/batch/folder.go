package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Every command knows an output folder by its ManifestFile, which names the Program and the FormatVersion.
const (
	ManifestFile  = "run.json"
	Program       = "orientpipe"
	FormatVersion = 2
)

const stateDir = ".orientpipe"

// manifest is run.json.
type manifest struct {
	Program string `json:"program"`
	Format  int    `json:"format_version"`
	identity
	CommandLine []string `json:"command_line"`
	Repeat      string   `json:"repeat_command"`
	// Root is the folder that the inputs' names are relative to.
	Root string `json:"input_root"`
	// Folders are the names of the arguments that are folders below it.
	Folders []rawName `json:"input_folders,omitempty"`
	Inputs  int       `json:"inputs"`
	Shards  int       `json:"shards"`
	Files   []string  `json:"files"`
	// SharedFolder says that the folder also holds files of the user's.
	SharedFolder bool `json:"shared_folder"`
}

// identity is what the shards of one run have in common.
type identity struct {
	Version  string          `json:"version"`
	Command  string          `json:"command"`
	Settings json.RawMessage `json:"settings"`
	// Names is a digest of the inputs' names, in order.
	Names string `json:"input_names"`
	// ResultKey is a digest of those settings that change a result, and not only which outputs are made.
	ResultKey string `json:"result_key,omitempty"`
}

// key is a digest of the version, the command and its settings.
func (id identity) key() string {
	settings, _ := json.Marshal(id.Settings) // compact, however it was stored
	return digest(fmt.Appendf(nil, "%s\x00%s\x00%s", id.Version, id.Command, settings))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func digestAll(parts []string) string { return digest([]byte(strings.Join(parts, "\n"))) }

// folder is the path of an output folder.
type folder string

// path returns the place of a name with forward slashes.
func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) state(name string) string { return f.path(stateDir + "/" + name) }

// manifest returns nil unless f has a run.json of ours.
func (f folder) manifest() *manifest {
	var m manifest
	if info, err := os.Stat(f.path(ManifestFile)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	// A later format may change any field but the first two, so other errors do not count.
	if _ = readJSON(f.path(ManifestFile), &m); m.Program != Program {
		return nil
	}
	if m.Format == 1 {
		m.ResultKey = m.key()
	}
	return &m
}

// EarlierSettings decodes into v the settings of the latest run in dir, if that was of this command.
func EarlierSettings(dir string, cmd Command, v any) {
	if m := folder(dir).manifest(); m != nil && m.Command == cmd.Name {
		_ = json.Unmarshal(m.Settings, v) // what cannot be read is as good as none
	}
}

func (m *manifest) checkFormat(f folder) error {
	if m.Format > FormatVersion {
		return Usagef("%s was written by orientpipe %s, in a format that is newer than this version", f, m.Version)
	}
	return nil
}

// history is what an output folder held before a run.
type history struct {
	// manifest is nil if there is none.
	manifest *manifest
	ledger   *ledger
	// used says that it was an output folder already.
	used bool
}

// inspect checks that cmd can write the named files of the whole run to f without destroying anything.
func (f folder) inspect(cmd Command, files []string) (h history, err error) {
	if info, err := os.Stat(string(f)); err == nil && !info.IsDir() {
		return h, Usagef("-o %s is a file; name a folder", f)
	}
	// Look at the files before their proofs, which another process writes first.
	shared := holdsVisible(string(f))
	present := slices.DeleteFunc(append([]string{ManifestFile}, files...), func(name string) bool { return !shared || !exists(f.path(name)) })
	if h.manifest = f.manifest(); h.manifest != nil {
		if h.manifest.Command != cmd.Name {
			return h, Usagef("%s holds the results of orientpipe %s; choose another folder with -o", f, h.manifest.Command)
		}
		if err := h.manifest.checkFormat(f); err != nil {
			return h, err
		}
	}
	if h.ledger = f.ledger(h.manifest); h.ledger == nil {
		h.ledger = &ledger{Shared: shared}
	} else {
		h.used = true
	}
	for _, name := range present {
		ours := h.ledger.FilesLost || h.ledger.Files.find(name) != nil || h.used && isBlank(f.path(name))
		if name == ManifestFile { // one that a power cut has spoilt is no JSON at all
			ours = h.manifest != nil || h.used && readJSON(f.path(name), new(any)) != nil
		}
		if !ours {
			return h, Usagef("%s was not written by orientpipe and would be overwritten; move it, or choose another folder with -o", f.path(name))
		}
	}
	return h, nil
}

func (w *workspace) writeManifest(m *manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return w.writeFile(w.path(ManifestFile), append(data, '\n'))
}
