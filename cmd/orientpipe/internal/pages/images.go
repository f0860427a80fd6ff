package pages

import (
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/imageio"
)

// OnImages returns a job whose inputs are all that imageio opens.
func OnImages(job batch.Job) batch.Job {
	job.Noun, job.Accepts, job.Members = "images", imageio.IsImage, imageio.Members
	others := job.Depends
	job.Depends = func(in batch.Input) []string {
		paths := imageio.Companions(in.Path)
		if others != nil {
			paths = append(paths, others(in)...)
		}
		return paths
	}
	return job
}
