package query

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The bounds of what a generation remembers of recent queries. Paging, the
// filters' counts and each level of the tree all ask for the same hits again.
const (
	cacheBytes   = 48 << 20
	cacheEntries = 1024
	// minEntries are kept at any size, as one page needs both its hits and their order.
	minEntries = 2
)

// A cacheKey names what one step makes of one query.
type cacheKey [sha256.Size]byte

// keyOf is the only maker of keys. It takes in the whole query, so a step shares its
// results between queries only by clearing the fields that it does not read.
func keyOf(step string, q Query) cacheKey {
	return sha256.Sum256(fmt.Appendf(nil, "%q %#v", step, q))
}

type cached struct {
	value any
	bytes int
}

type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, cached]
	bytes   int
}

func (c *cache) get(key cacheKey) (value any, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		evicted := func(_ cacheKey, e cached) { c.bytes -= e.bytes }
		c.entries, _ = simplelru.NewLRU(cacheEntries, evicted) // fails only for a size below one
	}
	e, found := c.entries.Get(key)
	return e.value, found
}

func (c *cache) put(key cacheKey, e cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key) // replacing it would leave its bytes counted
	c.entries.Add(key, e)
	c.bytes += e.bytes
	for c.bytes > cacheBytes && c.entries.Len() > minEntries {
		c.entries.RemoveOldest()
	}
}

// Remember returns what a step makes of a query. If it is not in the searcher's cache,
// compute makes it, and gives its size in bytes.
func Remember[T any](s *Searcher, step string, q Query, compute func() (T, int, error)) (T, error) {
	key := keyOf(step, q)
	if value, found := s.cache.get(key); found {
		return value.(T), nil
	}
	value, bytes, err := compute()
	if err == nil {
		s.cache.put(key, cached{value, bytes})
	}
	return value, err
}
