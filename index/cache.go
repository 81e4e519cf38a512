package index

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cacheBytes bounds what a generation remembers of recent queries. Paging, the
// filters' counts and each level of the tree all ask for the same hits again.
const cacheBytes = 48 << 20

type cached struct {
	value any
	bytes int
}

type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, cached]
	bytes   int
}

// remember returns the value for a key, made by compute, with its size, if need be.
func remember[T any](c *cache, key string, compute func() (T, int, error)) (T, error) {
	c.mu.Lock()
	if c.entries == nil {
		c.entries, _ = simplelru.NewLRU(1024, func(_ string, e cached) { c.bytes -= e.bytes }) // fails only for a size below one
	}
	e, found := c.entries.Get(key)
	c.mu.Unlock()
	if found {
		return e.value.(T), nil
	}
	value, bytes, err := compute()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, cached{value, bytes})
	for c.bytes += bytes; c.bytes > cacheBytes && c.entries.Len() > 2; {
		c.entries.RemoveOldest()
	}
	return value, nil
}
