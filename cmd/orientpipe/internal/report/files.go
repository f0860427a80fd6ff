package report

import (
	"io"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

// Files is where a report's files go. A batch.Results takes whole names,
// and a batch.Task takes suffixes to its input's name.
type Files interface {
	WriteFile(name string, write func(w io.Writer) error) error
}

// Folder is an output folder from which the inputs' pictures can be read back.
type Folder interface {
	Files
	Open(name string) (io.ReadCloser, error)
}

// SaveFigure writes a plot as name.png and name.svg, and returns it ready for a page.
func SaveFigure(files Files, name string, plot diagram.Figure, caption string) (Figure, error) {
	if err := files.WriteFile(name+".png", plot.WritePNG); err != nil {
		return Figure{}, err
	}
	return PlotFigure(name, caption), files.WriteFile(name+".svg", plot.WriteSVG)
}

// PlotFigure shows the plot that was saved as name.png and name.svg.
func PlotFigure(name, caption string) Figure {
	return Figure{Path: name + ".svg", Caption: caption, Links: []Link{{"SVG", name + ".svg"}, {"PNG", name + ".png"}}}
}
