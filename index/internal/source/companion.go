package source

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index/internal/source/moment"
	"github.com/espalier/espalier/internal/parallel"
)

const (
	// maxClipBytes is the largest clip that its time alone joins to a photo. A long
	// film with a poster is two things.
	maxClipBytes = 12 << 20
	// momentReaders is the number of headers read at once, as a share is slow to answer.
	momentReaders = 8
)

// A pairJudge says which pairs among a folder's entries were shot together.
type pairJudge interface {
	judge(entries []entry, pairs []namesake) []bool
}

// A momentReader says when the named files of a folder were shot, and judges pairs by that.
type momentReader func(names []string) []moment.Moment

func (read momentReader) judge(entries []entry, pairs []namesake) []bool {
	names := namesOf(entries, pairs)
	moments := read(names)
	momentOf := func(e entry) moment.Moment {
		at, _ := slices.BinarySearch(names, e.name)
		return moments[at]
	}
	together := make([]bool, len(pairs))
	for i, pair := range pairs {
		other := entries[pair.other]
		together[i] = accompanies(other, momentOf(entries[pair.photo]), momentOf(other))
	}
	return together
}

// mayAccompany reports the name of a RAW file, or of a clip such as a Live Photo has.
func mayAccompany(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return features.KindOfName(name) == features.Raw || extension == ".mov" || extension == ".mp4"
}

// A namesake is a file that may be the companion of a photo: both are places in a folder's entries.
type namesake struct{ photo, other int }

// namesakes pairs each RAW file and clip with the photos that have its stem.
func namesakes(entries []entry) (pairs []namesake) {
	others := map[string][]int{}
	for i, e := range entries {
		stems := motionStems(e.name)
		if stems == nil && mayAccompany(e.name) {
			stems = []string{photoStem(e.name)}
		}
		for _, stem := range stems {
			others[stem] = append(others[stem], i)
		}
	}
	if len(others) == 0 {
		return nil
	}
	for i, e := range entries {
		if features.KindOfName(e.name) == features.Photo {
			for _, other := range others[plainName(stemOf(e.name))] {
				pairs = append(pairs, namesake{i, other})
			}
		}
	}
	return pairs
}

// namesOf lists the files of some pairs, each once and in order.
func namesOf(entries []entry, pairs []namesake) (names []string) {
	for _, pair := range pairs {
		names = append(names, entries[pair.photo].name, entries[pair.other].name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// findCompanions returns the items among a folder's pictures, and by name the files
// that belong to each. A name is not enough: cameras count to 9999 and start again.
func findCompanions(pictures []entry, j pairJudge) (items []entry, companions map[string][]string) {
	pairs := namesakes(pictures)
	if len(pairs) == 0 {
		return pictures, nil
	}
	together := j.judge(pictures, pairs)
	companions = map[string][]string{}
	joined := make([]bool, len(pictures))
	for i, pair := range pairs {
		photo := pictures[pair.photo]
		other := pictures[pair.other]
		if !joined[pair.other] && together[i] {
			joined[pair.other] = true
			companions[photo.name] = append(companions[photo.name], other.name)
		}
	}
	for i, e := range pictures {
		if !joined[i] {
			items = append(items, e)
		}
	}
	return items, companions
}

func accompanies(other entry, ofPhoto, ofOther moment.Moment) bool {
	if motionStems(other.name) != nil {
		return true
	}
	isFilm := features.KindOfName(other.name) == features.Video && other.size >= maxClipBytes
	return moment.SameLivePhoto(ofPhoto, ofOther) || !isFilm && moment.SameTime(ofPhoto, ofOther)
}

// folderMoments reads the files of a source's folder. Those in object storage have
// no moment, as every scan would have to download them whole.
func folderMoments(src Source, dir string) momentReader {
	return func(names []string) []moment.Moment {
		moments := make([]moment.Moment, len(names))
		if IsRemote(src.Root) {
			return moments
		}
		_ = parallel.For(context.Background(), momentReaders, len(names), func(_, i int) error { // no job fails
			moments[i] = moment.OfFile(src.Locate(path.Join(dir, names[i])))
			return nil
		})
		return moments
	}
}

// archiveMoments reads, in one pass, the members of an archive that have namesakes.
// It returns the reader for each folder.
func archiveMoments(ctx context.Context, a archive, folders map[string][]entry) func(dir string) momentReader {
	moments := map[string]moment.Moment{}
	for dir, entries := range folders {
		for _, name := range namesOf(entries, namesakes(entries)) {
			moments[dir+name] = moment.Moment{}
		}
	}
	if len(moments) > 0 {
		// The reading of the pictures meets any error again, and reports it.
		_ = a.walkFiles(ctx, func(m member, open opener) error {
			if _, wanted := moments[m.name]; wanted {
				data, _ := readMember(m, open)
				moments[m.name] = moment.Read(data)
			}
			return nil
		})
	}
	return func(dir string) momentReader {
		return func(names []string) []moment.Moment {
			found := make([]moment.Moment, len(names))
			for i, name := range names {
				found[i] = moments[dir+name]
			}
			return found
		}
	}
}
