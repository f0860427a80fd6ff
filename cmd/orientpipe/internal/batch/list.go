package batch

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// Input is one file to process, or a folder that has [Job].Members.
type Input struct {
	// Name is the path below the deepest folder that holds all the arguments, with forward slashes.
	Name string
	// Path is absolute, or empty for a computed input.
	Path string
}

// list is the inputs of a run, in order. It is also the format of a frozen list.
type list struct {
	Format  int       `json:"format"`
	Root    rawName   `json:"root"`
	Inputs  []entry   `json:"inputs"`
	Folders []rawName `json:"folders,omitempty"`
	Repeat  string    `json:"repeat_command"`
	// Keep names the files and folders in the output folder that the run reads.
	Keep []rawName `json:"keep,omitempty"`
}

type entry struct {
	Name rawName `json:"name"`
	Size int64   `json:"size"`
	// Modified, and for the first input of each shard its Sample, tell one dataset from another.
	Modified int64  `json:"modified,omitempty"`
	Sample   uint64 `json:"sample,omitempty"`
	// Problem is set for a folder that could not give inputs, and becomes its error row.
	Problem string `json:"problem,omitempty"`
}

func (l *list) input(i int) Input {
	name := string(l.Inputs[i].Name)
	if l.Root == "" {
		return Input{Name: name}
	}
	return Input{Name: name, Path: filepath.Join(string(l.Root), filepath.FromSlash(name))}
}

// place is a file or folder, by the path that names it and by the path without links.
type place struct{ path, real string }

type argument struct {
	place
	typed string
	isDir bool
}

// lister turns arguments into a list.
type lister struct {
	job       Job
	out       string // without links
	auxiliary []string
	args      []argument
	log       *console

	list   list
	listed map[rawName]bool
	// walked tells, for each folder entered, whether it held an input.
	walked map[string]bool
	owners owners
}

func listInputs(ctx context.Context, job Job, args []string, out string, own history, log *console) (*list, error) {
	l := &lister{
		job: job, out: resolved(out), log: log, list: list{Format: FormatVersion},
		listed: map[rawName]bool{}, walked: map[string]bool{}, owners: owners{},
	}
	l.owners[l.out] = own
	for _, path := range job.Auxiliary {
		if abs, err := absolute(path); err == nil && path != "" {
			l.auxiliary = append(l.auxiliary, resolved(abs))
			l.keep(resolved(abs))
		}
	}
	if err := l.readArguments(args); err != nil {
		return nil, err
	}
	empty := 0
	for _, arg := range l.args {
		switch {
		case len(l.args) > 1 && slices.Contains(l.auxiliary, arg.real):
			log.printf("passing over %s: a flag names it, so it is not an input", arg.typed)
		case !arg.isDir:
			l.addFile(arg.place)
		case !l.walk(ctx, arg.place):
			empty++
			l.add(arg.path, entry{Problem: "no " + job.Noun + " in this folder"})
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch {
	case len(l.list.Inputs) > empty:
		return &l.list, nil
	case len(args) == 1:
		return nil, fmt.Errorf("no %s in %s", job.Noun, args[0])
	}
	return nil, fmt.Errorf("no %s in %s or the other arguments", job.Noun, args[0])
}

// List returns the inputs that a run into the folder out would have. It writes nothing.
func List(ctx context.Context, job Job, args []string, out string, log io.Writer) (inputs []Input, err error) {
	if out, err = absolute(out); err != nil {
		return nil, err
	}
	l, err := listInputs(ctx, job, args, out, owners{}.history(resolved(out)), &console{w: log})
	for i := 0; err == nil && i < len(l.Inputs); i++ {
		inputs = append(inputs, l.input(i))
	}
	return inputs, err
}

// readArguments drops our own outputs, which a shell pattern picks up the second time that
// a command is run, and only then finds the root, so that names are the same both times.
func (l *lister) readArguments(args []string) error {
	var dirs []string
	for _, typed := range args {
		if _, err := os.Lstat(typed); os.IsNotExist(err) {
			return Usagef("%s: %w", typed, fault.WithoutPath(err))
		}
		path, err := absolute(typed)
		if err != nil {
			return err
		}
		info, err := os.Stat(path)
		arg := argument{place{path, resolved(path)}, typed, err == nil && info.IsDir()}
		switch {
		case arg.isDir && (l.owners.dedicated(arg.real) || arg.real == l.out && !holdsVisible(l.out)):
			l.log.printf("passing over %s: it is an output folder", typed)
			continue
		case arg.isDir && l.job.members(path) != nil: // it is named as a file is
			dirs = append(dirs, filepath.Dir(path))
		case arg.isDir:
			dirs = append(dirs, path)
		case l.owners.wroteIn(l.out, arg.real):
			continue
		default:
			dirs = append(dirs, filepath.Dir(path))
		}
		l.args = append(l.args, arg)
	}
	if len(dirs) == 0 {
		return fmt.Errorf("no %s to process: the arguments are outputs of orientpipe", l.job.Noun)
	}
	root, ok := commonFolder(dirs)
	if !ok {
		return Usagef("the inputs must be on one drive, since they are named by their common folder")
	}
	l.list.Root = rawName(root)
	for _, arg := range l.args {
		if name := l.name(arg.path); arg.isDir && name != "." && !slices.Contains(l.auxiliary, arg.real) {
			l.list.Folders = append(l.list.Folders, rawName(name))
		}
	}
	return nil
}

// walk lists a folder in the order of its names, and reports whether it held an input.
func (l *lister) walk(ctx context.Context, dir place) bool {
	if found, seen := l.walked[dir.real]; seen {
		return found
	}
	l.walked[dir.real] = false
	children, err := os.ReadDir(dir.path)
	found := err != nil
	if err != nil {
		l.add(dir.path, entry{Problem: "cannot read this folder: " + fault.WithoutPath(err).Error()})
	}
	members := l.job.members(dir.path)
	if members != nil {
		found = true
		l.addFolder(dir, members)
		slices.Sort(members)
	}
	for _, child := range children {
		if _, isMember := slices.BinarySearch(members, child.Name()); !isMember && ctx.Err() == nil && !hidden(child.Name()) && l.visit(ctx, dir, child) {
			found = true
		}
	}
	l.walked[dir.real] = found
	return found
}

// visit lists one entry of a folder, and reports whether it is or holds an input.
func (l *lister) visit(ctx context.Context, dir place, child fs.DirEntry) bool {
	p := place{filepath.Join(dir.path, child.Name()), filepath.Join(dir.real, child.Name())}
	kind := child.Type()
	link := kind&(fs.ModeSymlink|fs.ModeIrregular) != 0 // a Windows junction is irregular
	if link {
		p.real, kind = resolved(p.real), 0 // a broken link is a file that cannot be read
		if info, err := os.Stat(p.path); err == nil {
			kind = info.Mode().Type()
		}
	}
	switch {
	case slices.Contains(l.auxiliary, p.real):
		return false
	case kind.IsDir():
		return l.enters(dir, p, link) && l.walk(ctx, p)
	case kind&^fs.ModeIrregular != 0 || !l.job.Accepts(p.path) || l.owners.wrote(p.real):
		return false
	}
	return l.addFile(p)
}

// enters reports whether to walk a folder found in parent.
func (l *lister) enters(parent, dir place, link bool) bool {
	if dir.real == l.out {
		return false
	}
	if l.owners.dedicated(dir.real) {
		l.log.printf("passing over %s: it is an output folder", l.name(dir.path))
		return false
	}
	if !link {
		return true
	}
	// A link is not followed upwards, nor to a folder that is listed under its own name.
	if _, loops := within(dir.real, parent.real); loops {
		return false
	}
	return !slices.ContainsFunc(l.args, func(arg argument) bool {
		rel, inside := within(arg.real, dir.real)
		_, above := within(dir.real, arg.real)
		return arg.isDir && (above || inside && !throughHidden(rel))
	})
}

// addFile lists a file unless it has just gone, as an output does when another shard redoes it.
func (l *lister) addFile(p place) bool {
	var e entry
	if info, err := os.Stat(p.path); err == nil {
		e.Size, e.Modified = info.Size(), info.ModTime().UnixNano()
	} else if _, err := os.Lstat(p.path); os.IsNotExist(err) {
		return false
	}
	l.add(p.path, e)
	l.keep(p.real)
	return true
}

func (l *lister) addFolder(p place, members []string) {
	var e entry
	e.Size, e.Modified = totalOf(memberFiles(p.path, members, l.out))
	l.add(p.path, e)
	for _, name := range members {
		if _, inside := within(filepath.Join(p.real, name), l.out); !inside {
			l.keep(filepath.Join(p.real, name))
		}
	}
}

func (l *lister) add(path string, e entry) {
	if e.Name = rawName(l.name(path)); !l.listed[e.Name] {
		l.listed[e.Name] = true
		l.list.Inputs = append(l.list.Inputs, e)
	}
}

func (l *lister) name(path string) string {
	name, _ := within(string(l.list.Root), path)
	return name
}

func (l *lister) keep(realPath string) {
	if name, ok := within(l.out, realPath); ok && name != "." {
		l.list.Keep = append(l.list.Keep, rawName(name))
	}
}
