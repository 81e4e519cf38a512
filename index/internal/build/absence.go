package build

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
	"github.com/espalier/espalier/index/internal/store/segment"
)

// A heldFile is one that cannot be read just now, which is no sign that its pictures
// are deleted. Its old rows stand for it until it is back, or the user prunes it.
type heldFile struct {
	source.Absence
	key  uint64
	rows run
	// unfinished marks a file that is there. What it gave stands in if its pictures have moved.
	unfinished bool
	gave       []segment.Ref
}

func (h *heldFile) cannotGetVectors() error {
	return fmt.Errorf("%s cannot be reached (%s), so its pictures cannot get the new vectors: bring it back, or drop them with --prune",
		h.Location, h.Why)
}

// hold notes a held file. The rows of one that may have moved are left spare, so that
// it is not decoded again if it turns up.
func (p *plan) hold(h heldFile) {
	p.held = append(p.held, h)
	if !h.MayHaveMoved {
		p.keep(h.rows)
	}
}

// A gapKey is a gap without its reason.
type gapKey struct {
	source uint32
	prefix string
}

// noteGaps makes a gap of a folder that has no pictures and of a table that has no rows.
// It refuses a new index that would be empty.
func (b *builder) noteGaps(listing *source.Listing) error {
	accounted := map[uint32]bool{}
	for i := range listing.Files {
		if f := &listing.Files[i]; !isSkip(f) {
			accounted[f.Source] = true
		}
	}
	for _, g := range listing.Gaps {
		accounted[g.Source] = accounted[g.Source] || g.Prefix == ""
	}
	for _, s := range b.next.Sources {
		if !accounted[s.ID] && (s.Root == s.Location || listing.UnreadTables[s.ID]) {
			listing.Gaps = append(listing.Gaps, source.Gap{Source: s.ID, Why: source.NoPictures})
		}
	}
	if len(listing.Files) > 0 || b.next.Generation > 0 || len(b.next.Sources) == 0 {
		return nil
	}
	problem := "there are no pictures in " + string(b.next.Sources[0].Location)
	if len(listing.Gaps) > 0 && listing.Gaps[0].Why != source.NoPictures {
		problem += " (" + listing.Gaps[0].Why + ")"
	}
	return fmt.Errorf("%s: name a folder, archive or table that has some, or try `espalier demo`",
		strings.Join(append([]string{problem}, listing.Warnings...), "; "))
}

// isSkip reports a file that the scan already knows to be of no use, such as one that
// a table names in vain.
func isSkip(f *source.File) bool { return f.Extra != nil && f.Skip != "" }

func (b *builder) sourcesByID() map[uint32]source.Source {
	sources := map[uint32]source.Source{}
	for _, s := range b.next.SourceList() {
		sources[s.ID] = s
	}
	return sources
}

// findAbsent returns the files that the index has and the listing lacks, but that show
// a sign of being away and not deleted.
func (b *builder) findAbsent(listing *source.Listing) (held []heldFile) {
	if b.Prune {
		return nil
	}
	listed := make([]bool, len(b.pool.rows))
	for i := range listing.Files {
		f := &listing.Files[i]
		if r, had := b.pool.files[f.Key()]; had {
			listed[r.start] = !isSkip(f) || !b.hasPictures(b.pool.at(r))
		}
	}
	search := absenceSearch{gaps: map[gapKey]string{}, probe: source.NewProbe(source.Options(b.next.Settings.Reading)), sourceAdded: len(b.added) > 0}
	for _, g := range listing.Gaps {
		search.gaps[gapKey{g.Source, g.Prefix}] = g.Why
	}
	sources := b.sourcesByID()
	for key, r := range b.pool.files {
		if listed[r.start] {
			continue
		}
		s, row := b.segments.At(b.pool.rows[r.start])
		src, known := sources[s.Keys.At(row).Source]
		if !known {
			continue
		}
		within, _ := s.Name(row)
		if absence := search.explain(src, within, b.hasPictures(b.pool.at(r))); absence != nil {
			held = append(held, heldFile{Absence: *absence, key: key, rows: r})
		}
	}
	slices.SortFunc(held, func(x, y heldFile) int { return cmp.Compare(x.rows.start, y.rows.start) })
	return held
}

func (b *builder) hasPictures(refs []segment.Ref) bool {
	return slices.ContainsFunc(refs, func(ref segment.Ref) bool { return b.segments.Key(ref).State == segment.Picture })
}

type absenceSearch struct {
	gaps        map[gapKey]string
	probe       *source.Probe
	sourceAdded bool
}

// explain returns why a file that is not listed may come back, or nil.
func (s *absenceSearch) explain(src source.Source, within string, hasPictures bool) *source.Absence {
	if !s.probe.Wants(within) {
		return nil
	}
	if why, found := s.gaps[gapKey{src.ID, ""}]; found {
		// A new source must not take the pictures of one that is offline, though it holds copies.
		emptied := why == source.NoPictures && src.Root == src.Location && !s.sourceAdded
		return &source.Absence{Location: src.Location, Why: why, MayHaveMoved: emptied}
	}
	var seen *source.Absence
	if hasPictures && !source.IsRemote(src.Root) {
		seen = s.probe.File(src.Locate(within))
	}
	for prefix := within; prefix != path.Dir(prefix); prefix = path.Dir(prefix) {
		if why, found := s.gaps[gapKey{src.ID, prefix}]; found {
			return &source.Absence{Location: src.Locate(prefix), Why: why, MayHaveMoved: seen != nil && seen.MayHaveMoved}
		}
	}
	return seen
}

// holdsOwnVectors reports whether the user's vectors, though the listing has none, may
// only lie in a table or a Parquet file that is away.
func (b *builder) holdsOwnVectors(listing *source.Listing, held []heldFile) bool {
	if !b.next.Recipe.Pixels.OwnVectors || b.Prune {
		return false
	}
	if b.old != nil && b.old.Manifest.Settings.Reading.Vectors != b.next.Settings.Reading.Vectors {
		return false
	}
	return listing.TextUnknown || slices.ContainsFunc(held, func(h heldFile) bool {
		s, row := b.segments.At(b.pool.rows[h.rows.start])
		within, _ := s.Name(row)
		return source.FormOf(within) == source.Parquet
	})
}

// settleHeld keeps the held files, except those whose pictures have turned up elsewhere
// among the rows that are made or kept. It returns any more rows that are then live.
func (b *builder) settleHeld(p *plan, made []segment.Ref) (more []segment.Ref) {
	var arrivals map[uint64]int
	if slices.ContainsFunc(p.held, func(h heldFile) bool { return h.MayHaveMoved }) {
		arrivals = b.arrivals(p, made)
	}
	var kept []heldFile
	for _, h := range p.held {
		if h.MayHaveMoved && b.takeArrivals(arrivals, h.rows) {
			more = append(more, h.gave...)
			continue
		}
		p.keep(h.rows)
		kept = append(kept, h)
		if !h.unfinished {
			b.absent = append(b.absent, h.key)
		}
	}
	slices.Sort(b.absent)
	b.warnOfHeld(p, kept)
	b.warnOfForgottenText(kept)
	return more
}

// arrivals counts, by content, the pictures that have come since the last build, less
// those that have plainly left.
func (b *builder) arrivals(p *plan, made []segment.Ref) map[uint64]int {
	arrivals := map[uint64]int{}
	count := func(ref segment.Ref, change int) {
		if key := b.segments.Key(ref); key.State == segment.Picture {
			arrivals[key.Content] += change
		}
	}
	for _, ref := range made {
		count(ref, 1)
	}
	stays := slices.Clone(p.kept)
	for _, h := range p.held {
		for i := h.rows.start; i < h.rows.end; i++ {
			stays[i] = true
		}
	}
	for i, ref := range b.pool.rows {
		if staged := i >= b.pool.released; staged && p.kept[i] {
			count(ref, 1)
		} else if !staged && !stays[i] {
			count(ref, -1)
		}
	}
	return arrivals
}

// takeArrivals reports whether every picture of a file has arrived, and if so takes them.
func (b *builder) takeArrivals(arrivals map[uint64]int, r run) bool {
	needed := map[uint64]int{}
	for _, ref := range b.pool.at(r) {
		key := b.segments.Key(ref)
		if key.State != segment.Picture {
			continue
		}
		needed[key.Content]++
		if needed[key.Content] > arrivals[key.Content] {
			return false
		}
	}
	for content, count := range needed {
		arrivals[content] -= count
	}
	return true
}

// maxPlaces bounds the warnings of one kind, as a whole disk may fail at once.
const maxPlaces = 20

// warnOfSome gives the first few of many like warnings.
func (b *builder) warnOfSome(warnings []string) {
	b.report.Warnings = append(b.report.Warnings, warnings[:min(len(warnings), maxPlaces)]...)
	if len(warnings) > maxPlaces {
		b.warnf("the same goes for %d more files or folders", len(warnings)-maxPlaces)
	}
}

// warnOfHeld names each place whose files are kept, and goes on to the gaps that had none.
func (b *builder) warnOfHeld(p *plan, kept []heldFile) {
	files := map[string]int{}
	first := map[string]*heldFile{}
	for i := range kept {
		place := kept[i].Location
		files[place]++
		if first[place] == nil {
			first[place] = &kept[i]
		}
	}
	var warnings []string
	for _, place := range slices.Sorted(maps.Keys(files)) {
		if h := first[place]; h.unfinished {
			warnings = append(warnings, unfinishedWarning(place, h.Why))
		} else {
			warnings = append(warnings,
				fmt.Sprintf("%s is unreachable or empty (%s): keeping its %d files; --prune removes them", place, h.Why, files[place]))
		}
	}
	b.warnOfSome(warnings)
	b.settleGaps(p.gaps, files)
}

// settleGaps warns of each gap that has no kept files, which are counted by place. With
// Prune, it forgets the sources that are not there.
func (b *builder) settleGaps(gaps []source.Gap, files map[string]int) {
	sources := b.sourcesByID()
	pruned := map[uint32]bool{}
	for _, g := range gaps {
		place := sources[g.Source].Location
		if g.Prefix != "" {
			place = sources[g.Source].Locate(g.Prefix)
		}
		switch {
		case files[place] > 0:
		case b.Prune && g.Prefix == "" && !exists(place):
			pruned[g.Source] = true
		case b.unreadTables[g.Source] && !b.Prune:
			b.warnf("%s is unreachable or empty (%s): keeping the text that it gave; --prune removes it", place, g.Why)
		default:
			b.warnf("%s: %s", place, g.Why)
		}
	}
	b.next.Sources = slices.DeleteFunc(b.next.Sources, func(s manifest.Source) bool { return pruned[s.ID] })
}

func exists(location string) bool {
	_, err := os.Stat(location)
	return err == nil
}

// knownTables returns the tables and vectors whose failure need not stop this build, as the
// index has what they said. With other options, the user is waiting to hear how they read.
func (b *builder) knownTables(current *manifest.Manifest) map[uint32]bool {
	was := current.Settings.Reading
	now := b.next.Settings.Reading
	// Patterns do not change how a table reads.
	was.Include = now.Include
	was.Exclude = now.Exclude
	if current.Generation == 0 || !reflect.DeepEqual(was, now) {
		return nil
	}
	known := map[uint32]bool{source.VectorTables: !b.Prune} // to prune the vectors would be to drop every picture
	known[source.FoundTables] = current.Versions.Text > 0   // an older index does not say which text was theirs
	for _, s := range current.Sources {
		known[s.ID] = true
	}
	return known
}
