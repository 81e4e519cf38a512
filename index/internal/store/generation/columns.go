package generation

import (
	"github.com/espalier/espalier/index/internal/duplicates"
	"github.com/espalier/espalier/index/internal/store/segment"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/tree"
)

// The sections of the file Columns, each with its stored name and the type of its
// values. Readers and writers go through these, and docs/format.md has their bytes.
// A section that a file lacks reads as empty, so a new one needs no new format.
const (
	// One value for each picture, by position.
	IdentitiesColumn Column[Identity]             = "identities"
	EntriesColumn    Column[Entry]                = "entries"
	VectorsColumn    Column[uint16]               = "vectors" // Meta.Dims halves
	SignaturesColumn Column[duplicates.Signature] = "signatures"
	FacetsColumn     Lists[Facet]                 = "facets"
	StackOfColumn    Column[uint32]               = "stack-of"
	SharpnessColumn  Column[duplicates.Sharpness] = "sharpness" // or none at all

	// Lists of positions.
	StacksColumn    Lists[uint32]  = "stacks"
	SoftColumn      Column[uint32] = "soft"      // near copies that may be enlargements, in order
	UnsettledColumn Column[uint32] = "unsettled" // to be compared with their copies again
	ByIDColumn      Column[uint32] = "by-id"
	DocsColumn      Column[uint32] = "docs"

	// The tree.
	NodesColumn        Column[tree.Node]  = "nodes"
	CentroidsColumn    Column[float32]    = "centroids"
	LabelsColumn       Lists[byte]        = "labels"
	NodesByIDColumn    Column[uint32]     = "nodes-by-id"
	RetiredNodesColumn Column[tree.Alias] = "retired-nodes"

	// What the next build starts from.
	LiveColumn       Column[segment.Ref] = "live"
	SkipsColumn      Column[segment.Ref] = "skips"
	DepartedColumn   Column[Departed]    = "departed"
	RetiredIDsColumn Column[uint64]      = "retired-ids"
	AbsentColumn     Column[uint64]      = "absent"
	PairsColumn      Column[uint64]      = "pairs" // of photos and their companions, for the next scan

	// Single encoded values.
	SpaceColumn      Column[byte] = "space"
	VocabularyColumn Column[byte] = "vocabulary"
	MetaColumn       Column[byte] = "meta"
)

// A Column is the name of a section that is an array of T.
type Column[T any] string

// In returns the column as a file has it.
func (c Column[T]) In(f *blockfile.File) blockfile.Column[T] {
	return blockfile.ColumnOf[T](f, string(c))
}

// Put writes the whole column.
func (c Column[T]) Put(w *blockfile.Writer, values []T) { blockfile.PutColumn(w, string(c), values) }

// Begin starts the column, for values that are not all in memory at once.
func (c Column[T]) Begin(w *blockfile.Writer) (add func([]T)) {
	w.Begin(string(c))
	return func(values []T) { w.Append(blockfile.AsBytes(values)) }
}

// Lists is the name of blobs that are each an array of T.
type Lists[T any] string

// In returns the blobs as a file has them.
func (l Lists[T]) In(f *blockfile.File) blockfile.Blobs { return blockfile.BlobsOf(f, string(l)) }

// Put writes n lists.
func (l Lists[T]) Put(w *blockfile.Writer, n int, list func(i int) []T) {
	blockfile.PutBlobs(w, string(l), n, func(i int) []byte { return blockfile.AsBytes(list(i)) })
}
