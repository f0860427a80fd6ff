package batch

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// Every command knows an output folder by its ManifestFile, which names the Program and the FormatVersion.
const (
	ManifestFile  = "run.json"
	Program       = "orientpipe"
	FormatVersion = 1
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
	Root   string   `json:"input_root"`
	Inputs int      `json:"inputs"`
	Shards int      `json:"shards"`
	Files  []string `json:"files"`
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
}

// key is a digest of all that an input's outputs depend on, files aside.
func (id identity) key() string {
	settings, _ := json.Marshal(id.Settings) // compact, however it was stored
	return digest(fmt.Appendf(nil, "%s\x00%s\x00%s", id.Version, id.Command, settings))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// folder is the path of an output folder.
type folder string

// path returns the place of a name with forward slashes.
func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) state(name string) string { return f.path(stateDir + "/" + name) }

// manifest returns nil unless f is an output folder. If that has lost its run.json, the manifest has no command.
func (f folder) manifest() *manifest {
	var m manifest
	info, err := os.Stat(f.path(ManifestFile))
	if err == nil && info.Mode().IsRegular() {
		// A later format may change any field but the first two, so other errors do not count.
		if _ = readJSON(f.path(ManifestFile), &m); m.Program == Program {
			return &m
		}
	}
	if _, err := os.Stat(f.state(recordsDir)); err == nil {
		return &manifest{Format: FormatVersion, SharedFolder: true}
	}
	return nil
}

func (m *manifest) checkFormat(f folder) error {
	if m.Format > FormatVersion {
		return Usagef("%s was written by orientpipe %s, in a format that is newer than this version", f, m.Version)
	}
	return nil
}

// inspect checks that cmd can write to f without destroying anything. It returns the manifest
// of the run that was there before, if any, and whether f holds files of the user's.
func (f folder) inspect(cmd Command) (earlier *manifest, shared bool, err error) {
	if info, err := os.Stat(string(f)); err == nil && !info.IsDir() {
		return nil, false, Usagef("-o %s is a file; name a folder", f)
	}
	// Look at the files before the manifest, which another shard writes before any of them.
	shared = holdsVisible(string(f))
	foreign := ""
	if shared {
		for _, name := range append([]string{ManifestFile}, cmd.Files...) {
			if _, err := os.Lstat(f.path(name)); err == nil {
				foreign = name
				break
			}
		}
	}
	earlier = f.manifest()
	switch {
	case earlier != nil && earlier.Command != "":
		if earlier.Command != cmd.Name {
			return nil, false, Usagef("%s holds the results of orientpipe %s; choose another folder with -o", f, earlier.Command)
		}
		return earlier, earlier.SharedFolder, earlier.checkFormat(f)
	case foreign == "", earlier != nil && (foreign != ManifestFile || !f.holdsJSON(foreign)):
		return nil, shared, nil // new, or ours with its run.json deleted or cut short
	}
	return nil, false, Usagef("%s was not written by orientpipe and would be overwritten; move it, or choose another folder with -o",
		f.path(foreign))
}

func (f folder) holdsJSON(name string) bool { return readJSON(f.path(name), new(any)) == nil }

// writeManifest leaves an equal run.json alone, so that a repeated run changes nothing.
func (w *workspace) writeManifest(m *manifest) error {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetIndent("", "  ")
	if err := enc.Encode(m); err != nil {
		return err
	}
	if old, err := os.ReadFile(w.path(ManifestFile)); err == nil && bytes.Equal(old, b.Bytes()) {
		return nil
	}
	return w.writeFile(w.path(ManifestFile), b.Bytes())
}
