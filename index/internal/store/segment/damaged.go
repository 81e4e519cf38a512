package segment

import (
	"encoding/json"

	"github.com/espalier/espalier/internal/blockfile"
)

// A Damaged segment is one that is open for a repair. Its methods are those of a
// Segment, and meet damage as they do.
type Damaged struct {
	*Segment
	// Unchecked reads the same file past its checksums. A block with one wrong byte holds
	// hundreds of good keys and names, which hashes stored elsewhere can vouch for.
	Unchecked *Segment
}

// OpenDamaged opens a segment that needs only its directory to be whole. If its own recipe
// is damaged it gets the given one, less its versions, which may be older.
func OpenDamaged(path string, usual Recipe) (*Damaged, error) {
	checked, err := blockfile.OpenDamaged(path)
	if err != nil {
		return nil, err
	}
	unchecked, err := blockfile.OpenDamaged(path)
	if err != nil {
		_ = checked.Close()
		return nil, err
	}
	unchecked.Trust()
	w := &Damaged{Segment: bind(checked, path), Unchecked: bind(unchecked, path)}
	if data, err := checked.Section("recipe").All(); err != nil || json.Unmarshal(data, &w.Recipe) != nil {
		w.Recipe = usual
		w.Recipe.Words.Version = 0
		w.Recipe.Decoding = 0
	}
	return w, nil
}

// Close unmaps the file.
func (w *Damaged) Close() {
	_ = w.Segment.Close()
	_ = w.Unchecked.Close()
}
