package maps

import (
	"cmp"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/outputs"
	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/measure"
)

func (w *pageWork) create(suffix string) (*batch.File, error) {
	file, err := w.task.Create(suffix)
	if err == nil {
		w.files = append(w.files, file)
	}
	return file, err
}

func (w *pageWork) createFiles(suffix string) error {
	setup := w.renderer.Setup
	w.pictures, w.tables, w.totals = map[*outputs.Output]*pngstream.Writer{}, map[*measure.Kind]*batch.CSV{}, map[*measure.Kind]measure.Accumulator{}
	for _, output := range w.outputs {
		if !output.IsPicture() {
			continue
		}
		file, err := w.create(pictureSuffix(suffix, output))
		if err != nil {
			return err
		}
		if w.pictures[output], err = pngstream.NewWriter(file, setup.Bounds.Dx(), setup.Bounds.Dy()); err != nil {
			return err
		}
	}
	for _, kind := range w.measures {
		if !kind.Local {
			w.totals[kind] = kind.Start(setup, setup.Bounds)
			continue
		}
		file, err := w.create(suffix + tableSuffix(kind))
		if err != nil {
			return err
		}
		w.tables[kind] = newTable(file, kind.Columns)
	}
	return nil
}

func (w *pageWork) closeFiles() error {
	var errs []error
	for _, picture := range w.pictures {
		errs = append(errs, picture.Close())
	}
	for _, table := range w.tables {
		errs = append(errs, table.Flush())
	}
	for _, file := range w.files {
		errs = append(errs, file.Close())
	}
	return cmp.Or(errs...)
}
