package build

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/manifest"
	"github.com/espalier/espalier/index/internal/segment"
	"github.com/espalier/espalier/index/internal/source"
)

// A plan says what a build keeps and what it extracts.
type plan struct {
	kept []bool // for each row of the stock
	todo []*source.File
	// before has the rows that a file to be extracted had, in case it cannot be read.
	before map[uint64]run
}

func (p *plan) keep(r run) {
	for i := r.start; i < r.end; i++ {
		p.kept[i] = true
	}
}

// usable reports whether rows were made as this build would make them.
func (b *builder) usable(r run) bool {
	for _, ref := range b.stock.at(r) {
		s, row := b.shelf.At(ref)
		state, recipe := s.Keys.At(row).State, b.next.Recipe
		if s.Recipe.Pixels != recipe.Pixels || s.Recipe.Words != recipe.Words || state == segment.Unread ||
			(state == segment.Waiting || state == segment.Skipped) && s.Recipe.Programs != recipe.Programs && recipe.Programs != "" {
			return false
		}
	}
	return true
}

func (b *builder) plan(listing *source.Listing) (*plan, error) {
	p := &plan{kept: make([]bool, len(b.stock.rows)), before: map[uint64]run{}}
	present := map[uint32]bool{}
	if err := b.noteGaps(listing, present); err != nil {
		return nil, err
	}
	readAnew := b.old != nil && !reflect.DeepEqual(b.old.Manifest.Settings.Reading, b.next.Settings.Reading)
	listed := make([]bool, len(b.stock.rows))
	for i := range listing.Files {
		f := &listing.Files[i]
		if f.Extra != nil && f.Skip != "" && !present[f.Source] &&
			slices.ContainsFunc(listing.Gaps, func(g source.Gap) bool { return g.Source == f.Source }) {
			if _, had := b.stock.files[f.Key()]; had && !b.Prune {
				continue // its table's folder is away, not its file deleted
			}
		}
		r, had := b.stock.files[f.Key()]
		if had {
			key := b.shelf.Key(b.stock.rows[r.start])
			textSame := key.TextStamp == f.TextStamp && (f.Form == source.Plain || !readAnew) || listing.TextUnknown && !b.Prune
			listed[r.start] = true
			if key.Stamp == f.Stamp && textSame && b.usable(r) {
				p.keep(r)
				continue
			}
			p.before[f.Key()] = r
		}
		// A copy lets go of the listing, of which an update needs little.
		p.todo = append(p.todo, listing.WithRows(*f))
	}
	return p, b.keepUnreachable(p, listing.Gaps, listed, present)
}

// noteGaps finds the sources that have pictures, and makes a gap of a folder that has none.
func (b *builder) noteGaps(listing *source.Listing, present map[uint32]bool) error {
	for i := range listing.Files {
		if f := &listing.Files[i]; f.Extra == nil || f.Skip == "" {
			present[f.Source] = true
		}
	}
	for _, s := range b.next.Sources {
		empty := !present[s.ID] && (s.Root == s.Location || source.IsTable(string(s.Location)) && listing.TextUnknown)
		if empty && !slices.ContainsFunc(listing.Gaps, func(g source.Gap) bool { return g.Source == s.ID }) {
			listing.Gaps = append(listing.Gaps, source.Gap{Source: s.ID, Why: "it holds no pictures"})
		}
	}
	if len(listing.Files) > 0 || b.next.Generation > 0 {
		return nil
	}
	problem := "there are no pictures in " + string(b.next.Sources[0].Location)
	if len(listing.Gaps) > 0 && listing.Gaps[0].Why != "it holds no pictures" {
		problem += " (" + listing.Gaps[0].Why + ")"
	}
	return fmt.Errorf("%s: name a folder, archive or table that has some, or try `espalier demo`",
		strings.Join(append([]string{problem}, listing.Warnings...), "; "))
}

// keepUnreachable keeps the files that lie in a gap, unless the user prunes them.
func (b *builder) keepUnreachable(p *plan, gaps []source.Gap, listed []bool, present map[uint32]bool) error {
	held := make([]int, len(gaps))
	for _, r := range b.stock.files {
		if listed[r.start] || len(gaps) == 0 || b.Prune {
			continue
		}
		s, row := b.shelf.At(b.stock.rows[r.start])
		path, _ := s.Name(row)
		at := slices.IndexFunc(gaps, func(g source.Gap) bool {
			return g.Source == s.Keys.At(row).Source && (g.Prefix == "" || strings.HasPrefix(path+"/", g.Prefix+"/"))
		})
		if at < 0 {
			continue
		}
		if was, now := s.Recipe.Pixels, b.next.Recipe.Pixels; was.Model != now.Model || was.OwnVectors != now.OwnVectors {
			return fmt.Errorf("%s cannot be reached (%s), so its pictures cannot get the new vectors: bring it back, or drop them with --prune",
				b.place(gaps[at]), gaps[at].Why)
		}
		p.keep(r)
		held[at]++
	}
	for i, g := range gaps {
		switch place := b.place(g); {
		case held[i] > 0:
			b.warnf("%s is unreachable or empty (%s): keeping its %d files; --prune removes them", place, g.Why, held[i])
		case b.Prune && g.Prefix == "" && !present[g.Source] && !exists(place):
			b.next.Sources = slices.DeleteFunc(b.next.Sources, func(s manifest.Source) bool { return s.ID == g.Source })
		default:
			b.warnf("%s: %s", place, g.Why)
		}
	}
	return nil
}

func exists(location string) bool {
	_, err := os.Stat(location)
	return err == nil
}

func (b *builder) place(g source.Gap) string {
	for _, s := range b.next.SourceList() {
		if s.ID == g.Source && g.Prefix != "" {
			return s.Locate(g.Prefix)
		} else if s.ID == g.Source {
			return s.Location
		}
	}
	return g.Prefix
}
