package batch

import (
	"context"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// sources are the files that an input's outputs are made from: the input itself, and then those that it depends on.
type sources struct {
	paths        []string
	fingerprints []fingerprint
}

// sources fails only if the input cannot be read: a missing mask is for the command to explain.
func (p *Plan) sources(in Input) (s sources, err error) {
	if p.job.Computed != nil {
		return sources{fingerprints: []fingerprint{{Sample: xxhash.Sum64String(p.job.Computed(in.Name))}}}, nil
	}
	s.paths = []string{in.Path}
	if p.job.Depends != nil {
		s.paths = append(s.paths, p.job.Depends(in)...)
	}
	for i, path := range s.paths {
		f, err := p.fingerprint(path)
		if err != nil && i == 0 {
			return s, err
		}
		s.fingerprints = append(s.fingerprints, f)
	}
	return s, nil
}

// mostReadInVain is the largest file that is read whole for its checksum, when the job reads only a part of it.
const mostReadInVain = 64 << 20

// readContents fills in the checksums of the sources that lack one, and have not changed since they were first seen.
func (p *Plan) readContents(ctx context.Context, s sources) {
	for i, path := range s.paths {
		f := &s.fingerprints[i]
		if f.Content != 0 || (p.job.ReadsPart || p.divided()) && f.Size > mostReadInVain {
			continue
		}
		seen := *f
		read := func() uint64 {
			content := p.checksum(ctx, path, seen.Size)
			if now, _ := p.fingerprint(path); !now.untouched(seen) {
				return 0
			}
			return content
		}
		if i > 0 { // one mask may serve every input
			once, _ := p.contents.LoadOrStore(seen, sync.OnceValue(read))
			read = once.(func() uint64)
		}
		f.Content = read()
	}
}

// untouched reports whether nothing has been written to the sources since r was made. It reads next to nothing.
func (s sources) untouched(r *record) bool {
	return slices.EqualFunc(s.fingerprints, r.Sources, fingerprint.untouched)
}

// sameContents reports whether the sources still hold what r was made from, though they may have been copied since.
func (p *Plan) sameContents(ctx context.Context, s sources, r *record) bool {
	if !slices.EqualFunc(s.fingerprints, r.Sources, fingerprint.mayEqual) {
		return false
	}
	p.readContents(ctx, s)
	return slices.EqualFunc(s.fingerprints, r.Sources, func(now, then fingerprint) bool {
		return now.untouched(then) || now.Content != 0 && now.Content == then.Content
	})
}
