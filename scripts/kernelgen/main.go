// Command kernelgen writes the assembly and portable Go of every kernel. Its argument is the module's root.
// Run it with the kernelgen tag, which leaves out the previous output.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/internal/kernel/gen"

	// These link every package that defines kernels.
	_ "github.com/orientpipe/orientpipe/cbp"
	_ "github.com/orientpipe/orientpipe/internal/kernel/kerneltest"
	_ "github.com/orientpipe/orientpipe/internal/pngstream"
	_ "github.com/orientpipe/orientpipe/pipeline"
	_ "github.com/orientpipe/orientpipe/visualize"
	_ "github.com/orientpipe/orientpipe/volume"
)

func main() {
	files, err := gen.Files(kernel.Programs())
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(os.Args[1], name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
