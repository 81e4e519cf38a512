package source

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// A MemberFunc is given member number i of those asked for: its bytes, or why it
// has none. It is called once for each, in no set order, and its error ends the reading.
type MemberFunc func(i int, data []byte, problem error) error

// A delivery sees that each member is reported once, and keeps the caller's error
// apart from the container's.
type delivery struct {
	visit   MemberFunc
	done    []bool
	left    int
	stopped error
}

func newDelivery(n int, visit MemberFunc) *delivery {
	return &delivery{visit: visit, done: make([]bool, n), left: n}
}

// give returns errStop once there is no reason to read on.
func (d *delivery) give(i int, data []byte, problem error) error {
	if !d.done[i] && d.stopped == nil {
		d.done[i] = true
		d.left--
		d.stopped = d.visit(i, data, problem)
	}
	if d.isOver() {
		return errStop
	}
	return nil
}

func (d *delivery) isOver() bool { return d.left == 0 || d.stopped != nil }

// finish reports the members that were not found.
func (d *delivery) finish(ctx context.Context, problem func(i int) error) error {
	for i := 0; !d.isOver() && ctx.Err() == nil; i++ {
		_ = d.give(i, nil, problem(i))
	}
	return cmp.Or(d.stopped, ctx.Err())
}

// ReadMembers reads members of a zip or tar archive by name, in one pass.
func ReadMembers(ctx context.Context, location string, names []string, opts *Options, visit MemberFunc) error {
	d := newDelivery(len(names), visit)
	byName := map[string][]int{}
	for i, name := range names {
		byName[name] = append(byName[name], i)
	}
	err := opts.archiveAt(location, formOf(location)).walkFiles(ctx, func(m member, open opener) (stop error) {
		if wanted := byName[m.name]; wanted != nil {
			data, problem := readMember(m, open)
			for _, i := range wanted {
				stop = d.give(i, data, problem)
			}
		}
		return stop
	})
	return d.finish(ctx, func(int) error { return cmp.Or(err, errors.New("it is no longer in the archive")) })
}

// ReadPictures reads pictures of one container again, and gives only the bytes
// that were indexed. A packed container cannot be entered in the middle, so asking
// for one picture at a time would take quadratic time. This takes two passes at
// most: the second, by content, finds those that a rewritten container has moved.
func ReadPictures(ctx context.Context, location string, wanted []Indexed, opts *Options, visit MemberFunc) error {
	r := &rereading{delivery: newDelivery(len(wanted), visit), location: location, opts: opts, wanted: wanted}
	info, err := os.Stat(location)
	if err == nil {
		r.inPlace(ctx)
		if !r.isOver() {
			err = r.byContent(ctx)
		}
	}
	return r.finish(ctx, func(i int) error {
		if err != nil {
			return err
		}
		return wanted[i].changed(info)
	})
}

type rereading struct {
	*delivery
	location string
	opts     *Options
	wanted   []Indexed
}

// offer gives data to those of the candidates that it is.
func (r *rereading) offer(candidates []int, data []byte) error {
	for _, i := range candidates {
		if r.wanted[i].is(data) {
			if stop := r.give(i, data, nil); stop != nil {
				return stop
			}
		}
	}
	return nil
}

// inPlace looks for each picture where it was. It ignores errors, which come
// again in byContent unless they are due to a stale offset.
func (r *rereading) inPlace(ctx context.Context) {
	form := formOf(r.location)
	if form == PackedTar { // all of it is unpacked anyway, and byContent also finds what links lead to
		return
	}
	if form == Zip {
		r.inZip(ctx)
		return
	}
	at := map[int64][]int{}
	for i, want := range r.wanted {
		at[want.Offset] = append(at[want.Offset], i)
	}
	offsets := slices.Sorted(maps.Keys(at))
	switch form {
	case Tar:
		r.inTar(ctx, offsets, at)
	case WARC:
		r.inWARC(ctx, offsets, at)
	case Parquet:
		r.inParquet(ctx, offsets, at)
	}
}

func (r *rereading) inZip(ctx context.Context) {
	named := map[string][]int{}
	for i, want := range r.wanted {
		named[want.Member] = append(named[want.Member], i)
	}
	_ = r.opts.archiveAt(r.location, Zip).walkFiles(ctx, func(m member, open opener) error {
		if named[m.name] == nil {
			return nil
		}
		data, _ := readMember(m, open) // the hash decides
		return r.offer(named[m.name], data)
	})
}

func (r *rereading) inTar(ctx context.Context, offsets []int64, at map[int64][]int) {
	file, err := os.Open(r.location)
	if err != nil {
		return
	}
	defer file.Close()
	for _, offset := range offsets {
		if offset == 0 { // they do not lie in the file as they are
			continue
		}
		data := make([]byte, r.wanted[at[offset][0]].Size)
		if _, err := file.ReadAt(data, offset); err != nil || ctx.Err() != nil || r.offer(at[offset], data) != nil {
			return
		}
	}
}

// warcStride is the gap between captures above which seeking is cheaper than reading on.
const warcStride = 1 << 20

func (r *rereading) inWARC(ctx context.Context, offsets []int64, at map[int64][]int) {
	for len(offsets) > 0 && !r.isOver() {
		before := len(offsets)
		err := walkWARC(ctx, r.location, offsets[0], func(c capture) error {
			for len(offsets) > 0 && offsets[0] <= c.offset {
				offsets = offsets[1:]
			}
			if at[c.offset] != nil {
				data, _ := c.read() // the hash decides
				if stop := r.offer(at[c.offset], data); stop != nil {
					return stop
				}
			}
			canSeek := c.offset < unpackedOffsets
			if len(offsets) == 0 || canSeek && offsets[0]-c.offset > warcStride {
				return errStop
			}
			return nil
		})
		if !errors.Is(err, errStop) || len(offsets) == before {
			return
		}
	}
}

// inParquet reads each row group that has a wanted row. An offset is a row's number, from 0.
func (r *rereading) inParquet(ctx context.Context, rows []int64, at map[int64][]int) {
	t, err := openParquet(r.location, r.opts)
	if err != nil {
		return
	}
	defer t.close()
	end := int64(0)
	for _, group := range t.parquet.RowGroups() {
		end += group.NumRows()
		count, _ := slices.BinarySearch(rows, end)
		if count == 0 {
			continue
		}
		last := rows[count-1]
		_ = t.each(rows[0], func(row record, picture []byte) error {
			number := int64(row.line - 1)
			if r.offer(at[number], picture) != nil || number > last {
				return errStop
			}
			return ctx.Err()
		})
		rows = rows[count:]
		if r.isOver() || ctx.Err() != nil {
			return
		}
	}
}

// byContent looks through the whole container for the pictures that are left.
func (r *rereading) byContent(ctx context.Context) error {
	sizes := map[int64]bool{}
	withContent := map[uint64][]int{}
	for i, want := range r.wanted {
		if !r.done[i] {
			sizes[want.Size] = true
			withContent[want.Content] = append(withContent[want.Content], i)
		}
	}
	consider := func(data []byte) error {
		content := xxh3.HashSeed(data, uint64(len(data)))
		candidates := withContent[content]
		delete(withContent, content)
		return cmp.Or(r.offer(candidates, data), ctx.Err())
	}
	form := formOf(r.location)
	switch form {
	case WARC:
		return walkWARC(ctx, r.location, 0, func(c capture) error {
			if !c.isPicture() {
				return nil
			}
			data, _ := c.read() // the hash decides
			return consider(data)
		})
	case Parquet:
		t, err := openParquet(r.location, r.opts)
		if err != nil {
			return err
		}
		defer t.close()
		return t.each(0, func(_ record, picture []byte) error { return consider(picture) })
	}
	return r.opts.archiveAt(r.location, form).walkFiles(ctx, func(m member, open opener) error {
		if !sizes[m.size] {
			return nil
		}
		data, _ := readMember(m, open) // the hash decides
		return consider(data)
	})
}
