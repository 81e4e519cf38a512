package index

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/espalier/espalier/index/entity"
	"github.com/espalier/espalier/index/internal/fulltext"
	"github.com/espalier/espalier/index/internal/gist"
	"github.com/espalier/espalier/tree"
)

// A listing is hits in the order asked for, as indexes into their set.
type listing struct {
	lo, hi int     // a plain range, if
	picks  []int32 // this is nil
}

func (l listing) len() int { return max(l.hi-l.lo, len(l.picks)) }

func (l listing) at(i int) int {
	if l.picks == nil {
		return l.lo + i
	}
	return int(l.picks[i])
}

// order sorts a node's hits, and keeps the best of each stack if asked to.
func (v *view) order(hits *hitSet, n tree.Node, q Query) (listing, error) {
	lo, hi := hits.within(n)
	var rank func(i int) uint32
	switch q.Sort {
	case "", "relevance":
		if hits.scores != nil {
			// Equal scores are dealt from all over the tree, so that a page shows
			// every meaning of a word, not its first branch.
			rank = func(i int) uint32 {
				return ^math.Float32bits(hits.scores[i])&^0xfff | uint32(hits.at(i))*0x9e3779b1>>20
			}
		}
	case "date", "-date":
	case "tree":
	default:
		return listing{}, errorf(ErrInvalid, "the order is %q: it must be relevance, tree, date or -date", q.Sort)
	}
	stacked := q.Stacked && v.Stacks.Len() > 0
	byDate := strings.HasSuffix(q.Sort, "date")
	if rank == nil && !stacked && !byDate {
		return listing{lo: lo, hi: hi}, nil
	}
	return remember(&v.cache, fmt.Sprintf("order %s %d %s %t", hits.key, n.ID, q.Sort, stacked), func() (listing, int, error) {
		picks := make([]int32, 0, hi-lo)
		for i := lo; i < hi; i++ {
			picks = append(picks, int32(i))
		}
		if stacked {
			picks = v.oneOfEachStack(hits, picks)
		}
		if byDate {
			v.sortByDate(hits, picks, q.Sort == "-date")
		} else if rank != nil {
			keys := make([]uint64, len(picks))
			for at, i := range picks {
				keys[at] = uint64(rank(int(i)))<<32 | uint64(i)
			}
			slices.Sort(keys)
			for at, key := range keys {
				picks[at] = int32(key)
			}
		}
		return listing{picks: picks}, 4 * len(picks), nil
	})
}

func (v *view) oneOfEachStack(hits *hitSet, picks []int32) []int32 {
	stackOf, shown := v.StackOf.All(), map[uint32]int32{}
	for _, i := range picks {
		if stack := stackOf[hits.at(int(i))]; stack != 0 {
			if _, met := shown[stack]; !met || int(v.stack(int(stack - 1))[0]) == hits.at(int(i)) {
				shown[stack] = i
			}
		}
	}
	return slices.DeleteFunc(picks, func(i int32) bool {
		stack := stackOf[hits.at(int(i))]
		return stack != 0 && shown[stack] != i
	})
}

func (v *view) sortByDate(hits *hitSet, picks []int32, newestFirst bool) {
	keys := make([][2]int64, len(picks))
	for at, i := range picks {
		e := v.Entries.At(hits.at(int(i)))
		keys[at] = [2]int64{e.Taken, int64(i)}
		if e.Span == 0 {
			keys[at][0] = math.MaxInt64
		} else if newestFirst {
			keys[at][0] = -e.Taken
		}
	}
	slices.SortFunc(keys, func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	for at, key := range keys {
		picks[at] = int32(key[1])
	}
}

func (v *view) page(list listing, hits *hitSet, q Query, usual int) ([]Item, error) {
	from, to, err := pageOf(list.len(), q.Offset, q.Limit, usual)
	items := make([]Item, 0, to-from)
	for at := from; at < to; at++ {
		it := v.item(hits.at(list.at(at)))
		if hits.scores != nil {
			it.Score = hits.scores[list.at(at)]
			it.Marks = hits.words.Marks(slices.Concat([]string{it.Title, it.Caption, it.Name}, it.Tags, it.MachineTags)...)
		}
		items = append(items, it)
	}
	return items, err
}

// DefaultLimit is the size of a page of hits when Query does not say.
const DefaultLimit = 100

// list returns a query's hits within its node, in its order.
func (v *view) list(ctx context.Context, q Query) (*hitSet, listing, error) {
	node, err := v.findNode(q.In)
	if err != nil {
		return nil, listing{}, err
	}
	hits, err := v.match(ctx, q)
	if err != nil {
		return nil, listing{}, err
	}
	list, err := v.order(hits, v.Nodes.At(node), q)
	return hits, list, err
}

// Search returns one page of the pictures that match a query.
func (x *Index) Search(ctx context.Context, q Query) (Results, error) {
	if err := q.Entity.Check(q.Limit); q.Group && err != nil {
		return Results{}, kindError{ErrInvalid, err.Error()}
	}
	return answer(x, func(v *view) (Results, error) {
		hits, list, err := v.list(ctx, q)
		if err != nil {
			return Results{}, err
		}
		r := Results{
			Total: list.len(), Offset: q.Offset, Groups: []entity.Cluster{},
			Corrected: hits.corrected, Warning: hits.warning, Hint: hits.hint,
		}
		if r.Hits, err = v.page(list, hits, q, DefaultLimit); err != nil || !q.Group {
			return r, err
		}
		stored := make([]gist.Hit, len(r.Hits))
		for i, it := range r.Hits {
			position := hits.at(list.at(q.Offset + i))
			vector := v.Rows(position, position+1).Row(0, make([]float32, v.Meta.Dims))
			stored[i] = gist.Hit{ID: it.ID, Item: v.gist(position), Vector: vector}
		}
		vocabulary, err := v.Vocabulary()
		if err != nil {
			return r, err
		}
		q.Entity.KB = v.knowledge()
		r.Groups, err = entity.GroupStored(hits.words.Wanted(), stored, vocabulary, q.Entity)
		return r, err
	})
}

// Suggest completes the last word of a text with the collection's commonest.
func (x *Index) Suggest(text string, limit int) ([]Count, error) {
	return answer(x, func(v *view) ([]Count, error) {
		suggestions, words := []Count{}, fulltext.Words(text)
		if len(words) == 0 || len(text) > maxQueryBytes || !strings.HasSuffix(text, words[len(words)-1]) {
			return suggestions, nil
		}
		reader, err := v.Text()
		if err != nil {
			return nil, err
		}
		last := words[len(words)-1]
		completions, err := reader.Complete(last, max(0, limit))
		for _, w := range completions {
			suggestions = append(suggestions, Count{strings.TrimSuffix(text, last) + w.Text, w.Count})
		}
		return suggestions, err
	})
}
