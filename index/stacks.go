package index

import (
	"slices"

	"github.com/espalier/espalier/internal/blockfile"
)

// stack returns the positions of a stack's pictures, the best first.
func (v *view) stack(number int) []uint32 { return blockfile.Cast[uint32](v.Stacks.At(number)) }

// maxCopies bounds the copies that a page lists of one picture.
const maxCopies = 1000

func (v *view) stackOf(positions []uint32, most int, spares *spareFinder) Stack {
	best := v.Identities.At(int(positions[0])).Content
	differs := func(position uint32) bool { return v.Identities.At(int(position)).Content != best }
	s := Stack{Count: len(positions), Exact: !slices.ContainsFunc(positions, differs)}
	for rank, position := range positions[:min(len(positions), most)] {
		it := v.item(int(position))
		it.Best = rank == 0
		it.Spare = spares.isSpare(int(position))
		s.Items = append(s.Items, it)
	}
	return s
}

// Stack returns a picture and its copies: their Count, and the first 1,000.
func (x *Index) Stack(id string) (Stack, error) {
	return about(x, id, func(v *view, position int) (Stack, error) {
		positions := []uint32{uint32(position)}
		if number := v.StackOf.At(position); number > 0 {
			positions = v.stack(int(number - 1))
		}
		return v.stackOf(positions, maxCopies, newSpareFinder(v)), nil
	})
}

// Duplicates lists the stacks of copies from offset on. A limit of 0 means all, each
// with all its copies. On a page, a stack has its Count and its first 1,000 Items.
func (x *Index) Duplicates(offset, limit int) (Duplicates, error) {
	return answer(x, func(v *view) (Duplicates, error) {
		d := Duplicates{Total: v.Stacks.Len(), Stacks: []Stack{}}
		spares := newSpareFinder(v)
		from, to, err := pageOf(d.Total, offset, limit, d.Total)
		most := maxCopies
		if limit == 0 {
			most = v.Len()
		}
		for number := from; number < to; number++ {
			d.Stacks = append(d.Stacks, v.stackOf(v.stack(number), most, spares))
		}
		return d, err
	})
}

// SpareFiles returns the sorted paths of all but the best: the files that can be
// deleted, all together, with no picture lost. It leaves out archives, a file with
// a page or a companion that is not kept elsewhere, a video, RAW file or drawing
// that is not the same bytes as the best, a master or a file with a clip or metadata
// that the best lacks, and any file that has changed since the last build, or whose
// best has changed or cannot be reached.
func (x *Index) SpareFiles() ([]string, error) {
	return answer(x, func(v *view) ([]string, error) {
		paths := []string{}
		spares := newSpareFinder(v)
		for number := range v.Stacks.Len() {
			for _, position := range v.stack(number) {
				if spares.isSpare(int(position)) {
					paths = append(paths, v.fileOf(int(position)).source)
				}
			}
		}
		slices.Sort(paths)
		return slices.Compact(paths), nil
	})
}
