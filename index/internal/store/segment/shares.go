package segment

import "github.com/espalier/espalier/features"

// A TableShare is the part of a record's Outer that one table gave. It is what stands
// for the table while that cannot be read.
type TableShare struct {
	Table uint32 `json:"t"` // its source's id
	// Meta is nil if the table gave all of Outer, as it mostly does.
	Meta *features.Metadata `json:"m,omitempty"`
}

// TableShares returns the shares of some tables, each with its Meta.
func (r *Record) TableShares(made Recipe, tables map[uint32]bool) (shares []TableShare) {
	if made.Words.Version == 0 {
		// Such records do not say where their text is from, so any table may have given it.
		for table := range tables {
			shares = append(shares, TableShare{table, &r.Outer})
		}
		return shares
	}
	for _, share := range r.Tables {
		if share.Meta == nil {
			share.Meta = &r.Outer
		}
		if tables[share.Table] {
			shares = append(shares, share)
		}
	}
	return shares
}
