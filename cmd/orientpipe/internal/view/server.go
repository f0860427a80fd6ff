// Package view is the work of `orientpipe view`: it serves a page that shows maps as they are computed, to this computer alone.
package view

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

//go:embed assets
var assets embed.FS

// Config is what the command line decides.
type Config struct {
	// Args are the files and folders, and Out is where regions and results are saved.
	Args []string
	Out  string
	// Flags are those of map that were given, by name.
	Flags map[string]string
	// Parse turns flags of map, each as --name=value, into settings.
	Parse func(flags []string) (maps.Settings, error)
	// Run runs map with those words after its name.
	Run func(ctx context.Context, words []string, log io.Writer, watch func(fraction func() float64)) error
	// VoxelSize is the flag of volume, for the 3-D layer.
	VoxelSize string
	// Drafts is the folder in which regions are kept as they are drawn.
	Drafts  string
	Workers int
	Log     io.Writer
}

// Server answers the page's requests.
type Server struct {
	Config
	// ctx ends with the server.
	ctx    context.Context
	token  string
	routes *http.ServeMux

	live   maps.Live
	inputs []batch.Input
	pool   *schedule.Pool
	files  *lru.Cache[fileKey, *openFile]
	tiles  *lru.Cache[string, []byte]
	queue  *queue
	run    runner
	// opening and drafting guard the list of open files, and the drafts.
	opening, drafting sync.Mutex
}

// The bounds on what is kept. A tile is at most 0.45 MB.
const mostFiles, mostTiles, workMemory = 2, 160, 256 << 20

// New lists the inputs, and returns their server.
func New(ctx context.Context, c Config) (*Server, error) {
	s := &Server{Config: c, ctx: ctx, token: rand.Text(), routes: http.NewServeMux(), pool: schedule.New(c.Workers, workMemory)}
	settings, err := c.Parse(spell(c.Flags))
	if err == nil {
		s.live, err = maps.NewLive(settings, s.pool)
	}
	if err = cmp.Or(err, s.volumeSettings().Validate()); err != nil {
		return nil, batch.Usagef("%w", fault.WithFlag(err))
	}
	if s.inputs, err = batch.List(ctx, s.live.Job(), c.Args, c.Out, c.Log); err != nil {
		return nil, err
	}
	s.queue = &queue{free: s.pool.Workers()}
	// These fail only for a size below 1.
	s.files, _ = lru.NewWithEvict(mostFiles, func(_ fileKey, f *openFile) { go f.close() })
	s.tiles, _ = lru.New[string, []byte](mostTiles)
	page, _ := fs.Sub(assets, "assets")
	s.routes.Handle("GET /", http.FileServerFS(page))
	for pattern, answer := range map[string]func(*request) error{
		"GET /session": s.session, "GET /image": s.image,
		"GET /tile": s.tile, "GET /left-out": s.describeLeftOut, "GET /point": s.point, "GET /profile": s.profile, "GET /statistics": s.statistics,
		"GET /regions": s.getRegions, "PUT /regions": s.putRegions, "DELETE /regions": s.discardRegions,
		"POST /import": s.importRegions, "GET /regions.geojson": s.exportRegions, "POST /save": s.save,
		"GET /command": s.command, "POST /run": s.startRun, "GET /run": s.runState, "DELETE /run": s.stopRun, "GET /results/": s.results,
	} {
		s.routes.HandleFunc(pattern, s.handler(answer))
	}
	go s.readAhead()
	return s, nil
}

// readAhead reduces the first image while the browser is still starting. The page will be told of any error when it asks.
func (s *Server) readAhead() {
	_ = s.answer(&request{}, func(r *request) error {
		v, err := s.show(r)
		if err == nil {
			_, err = v.source(s.ctx, levels(v.Width, v.Height)-1)
		}
		return err
	})
}

// Path returns that of the page. It holds the token, so every address relative to it does too.
func (s *Server) Path() string { return "/" + s.token + "/" }

// Close waits for a run to stop, once the server's context has ended.
func (s *Server) Close() {
	s.run.done.Wait()
	s.files.Purge()
}

// ServeHTTP refuses all but the page's own requests.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Any port will do, since a tunnel may change it. Another name is a site that has pointed itself at this computer.
	host := (&url.URL{Host: r.Host}).Hostname()
	token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch origin := r.Header.Get("Origin"); {
	case host != "127.0.0.1" && host != "localhost", origin != "" && origin != "http://"+r.Host:
		http.Error(w, "Only the viewer's own page may ask.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		http.Error(w, "Open the whole address that orientpipe view printed. It changes with each start.", http.StatusForbidden)
	case r.URL.Path == "/"+s.token:
		http.Redirect(w, r, s.Path(), http.StatusFound)
	default:
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' blob: data:; worker-src blob:; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		http.StripPrefix("/"+s.token, s.routes).ServeHTTP(w, r)
	}
}
