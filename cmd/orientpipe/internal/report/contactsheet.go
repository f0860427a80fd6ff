package report

import (
	"bufio"
	"fmt"
	"image"
	_ "image/png" // the thumbnails
	"io"

	_ "golang.org/x/image/bmp" // format 1 has its thumbnails so

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/thumbnail"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/internal/pngstream"
)

// maxTiles keeps the contact sheet a picture that can be taken in at once.
const maxTiles = 96

type sheetEntry struct{ picture, title, result string }

// contactSheet picks every 2^thinning-th of the maps that it is offered.
type contactSheet struct {
	entries           []sheetEntry
	offered, thinning int
}

func (s *contactSheet) offer(picture, title, result string) {
	if s.offered%(1<<s.thinning) == 0 {
		s.entries = append(s.entries, sheetEntry{picture, title, result})
	}
	s.offered++
	if len(s.entries) > maxTiles {
		kept := s.entries[:0]
		for i := 0; i < len(s.entries); i += 2 {
			kept = append(kept, s.entries[i])
		}
		s.entries = kept
		s.thinning++
	}
}

func (s *contactSheet) write(folder Folder) error {
	tiles := make([]thumbnail.Tile, len(s.entries))
	for i, entry := range s.entries {
		file, err := folder.Open(entry.picture)
		if err != nil {
			return err
		}
		picture, _, err := image.Decode(bufio.NewReaderSize(file, 1<<15))
		_ = file.Close() // it was only read
		if err != nil {
			return fmt.Errorf("%s: %w", entry.picture, err)
		}
		tiles[i] = thumbnail.Tile{Image: picture, Name: entry.title, Detail: entry.result}
	}
	title := "Orientation maps of " + number.Count(s.offered, "image")
	if s.thinning > 0 {
		title += fmt.Sprintf(", one in every %d", 1<<s.thinning)
	}
	return folder.WriteFile(contactSheetFile, func(w io.Writer) error {
		return pngstream.Write(w, thumbnail.ContactSheet(title, tiles, minThumbnail))
	})
}
