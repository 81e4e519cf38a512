package duplicates

import (
	"cmp"
	"context"
	"image"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zeebo/xxh3"

	"github.com/espalier/espalier/internal/parallel"
)

const (
	// memoryPerThread is about what it takes to decode and compare two camera photos.
	memoryPerThread = 256 << 20
	defaultMemory   = 2 << 30
	// originalsPerThread is the number that are kept decoded: a newcomer and a stack's witnesses.
	originalsPerThread = 1 + maxWitnesses
)

// A judge compares originals, each pair once. It is safe for concurrent use.
type judge struct {
	ctx       context.Context
	finder    *finder
	threads   int
	originals *lru.Cache[uint32, func() (Original, error)]

	mu       sync.Mutex // guards the maps, and what is noted of pictures
	verdicts map[[2]uint32]bool
	digests  map[uint32]digest
	measures map[digest]measures
}

// A digest outlives a decoded original. Copies that differ only in their tags have the
// same one, which settles them with no comparison and no second decoding.
type digest struct {
	pixels    xxh3.Uint128
	size      image.Point
	subsecond string
}

func digestOf(o Original) digest {
	size := o.Luma.Rect.Size()
	hash := xxh3.New()
	for y := range size.Y {
		_, _ = hash.Write(o.Luma.Pix[y*o.Luma.Stride:][:size.X]) // which never fails
	}
	return digest{pixels: hash.Sum128(), size: size, subsecond: o.Subsecond}
}

func newJudge(ctx context.Context, f *finder) *judge {
	memory := min(cmp.Or(f.Memory, defaultMemory), defaultMemory)
	j := &judge{ctx: ctx, finder: f, verdicts: map[[2]uint32]bool{}, digests: map[uint32]digest{}, measures: map[digest]measures{}}
	j.threads = max(1, min(parallel.Threads(f.Threads), int(memory/memoryPerThread)))
	j.originals, _ = lru.New[uint32, func() (Original, error)](originalsPerThread * j.threads) // fails only for a size below one
	return j
}

// samePiles reports whether every witness of one stack matches every witness of another.
func (j *judge) samePiles(a, b *pile) bool {
	if conflict(a.taken, b.taken) {
		return false
	}
	for _, x := range a.witnesses {
		for _, y := range b.witnesses {
			if !j.same(x, y) {
				return false
			}
		}
	}
	return true
}

func (j *judge) same(x, y uint32) bool {
	pair := [2]uint32{min(x, y), max(x, y)}
	j.mu.Lock()
	verdict, reached := j.verdicts[pair]
	j.mu.Unlock()
	if reached {
		return verdict
	}
	if j.identical(x, y) {
		return true
	}
	a, errA := j.original(pair[0])
	b, errB := j.original(pair[1])
	verdict = a.Luma != nil && b.Luma != nil && !conflict(a.Subsecond, b.Subsecond) && (j.identical(x, y) || sameDetail(a, b))
	j.mu.Lock()
	defer j.mu.Unlock()
	j.verdicts[pair] = verdict
	if errA != nil || errB != nil {
		j.finder.Pictures[x].Unsettled = true
		j.finder.Pictures[y].Unsettled = true
	}
	return verdict
}

// identical reports two originals that have been read, and had the same digest.
func (j *judge) identical(x, y uint32) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	first, read := j.digests[x]
	return read && first == j.digests[y]
}

// measures are what is learned of an original's pixels.
type measures struct {
	sharpness Sharpness
	soft      bool
	hasSoft   bool // as that is worked out only for a picture with no date
}

// note keeps an original's digest and measures, which those with the same digest share.
func (j *judge) note(i uint32, o Original) {
	d := digestOf(o)
	j.mu.Lock()
	m, measured := j.measures[d]
	j.mu.Unlock()
	if !measured {
		m.sharpness = sharpnessOf(o.Luma)
	}
	isUndated := j.finder.Collection.Taken(int(i)) == ""
	if isUndated && !m.hasSoft {
		m.soft = isSoft(o.Luma, m.sharpness)
		m.hasSoft = true
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.finder.Pictures[i].Sharpness = m.sharpness
	j.finder.Pictures[i].Soft = isUndated && m.soft
	j.measures[d] = m
	j.digests[i] = d
}

// original decodes a picture, once for all who ask at about the same time.
func (j *judge) original(i uint32) (Original, error) {
	load := sync.OnceValues(func() (Original, error) {
		o, err := j.finder.Collection.Original(j.ctx, int(i))
		if o.Luma != nil {
			j.note(i, o)
		}
		return o, err
	})
	if earlier, found, _ := j.originals.PeekOrAdd(i, load); found {
		j.originals.Get(i) // which marks it as used
		load = earlier
	}
	return load()
}
