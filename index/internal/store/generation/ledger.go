package generation

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/espalier/espalier/index/internal/duplicates"
	"github.com/espalier/espalier/index/internal/store/segment"
	"github.com/espalier/espalier/internal/blockfile"
	"github.com/espalier/espalier/internal/disk"
)

// LedgerCopy is the file in a generation's folder that repeats its Ledger.
const LedgerCopy = "ledger"

const ledgerMagic = "ESPLR-LG"

// A Ledger is the part of a generation that no source can give again: which id is
// whose. So it is stored twice, in the columns and in a file of its own.
type Ledger struct {
	// Identities has the pictures of the generation, in tree order.
	Identities []Identity
	// Departed has the pictures that have left, the latest last.
	Departed []Departed
	// Retired lists, in order, the ids that no new picture may get. It has those of
	// Departed, and those that were retired before departures were recorded.
	Retired []uint64
	// Absent lists, in order, the keys of the files that are kept though they are away.
	Absent []uint64
	// Live lists every row in use, file by file.
	Live []segment.Ref
}

// A Departed picture is one that may come back. It is known by hashes alone, so
// that nothing of a deleted picture can be read from it.
type Departed struct {
	Identity
	Outline Outline
}

// An Outline tells a picture that was retouched or saved again from another one.
type Outline struct {
	Signature duplicates.Signature
	Colour    [3]byte
	Known     bool // it is not if the picture's row was damaged
	_         [4]byte
}

// Put writes the ledger's sections.
func (l *Ledger) Put(w *blockfile.Writer) {
	IdentitiesColumn.Put(w, l.Identities)
	DepartedColumn.Put(w, l.Departed)
	RetiredIDsColumn.Put(w, l.Retired)
	AbsentColumn.Put(w, l.Absent)
	LiveColumn.Put(w, l.Live)
}

// WriteCopy writes the ledger's own file in a generation's folder.
func (l *Ledger) WriteCopy(dir string) error {
	return disk.Replace(filepath.Join(dir, LedgerCopy), func(out io.Writer) error {
		w := blockfile.NewWriter(out, ledgerMagic, 1)
		l.Put(w)
		return w.Close()
	})
}

// Ledger returns the generation's ledger in place, under blockfile.Guard.
func (g *Generation) Ledger() *Ledger {
	return &Ledger{
		Identities: g.Identities.All(),
		Departed:   DepartedColumn.In(g.File).All(),
		Retired:    RetiredIDsColumn.In(g.File).All(),
		Absent:     AbsentColumn.In(g.File).All(),
		Live:       g.Live.All(),
	}
}

// IsAbsent reports a file, by its key, that the last build kept though it was away.
func (g *Generation) IsAbsent(file uint64) bool {
	_, absent := slices.BinarySearch(AbsentColumn.In(g.File).All(), file)
	return absent
}

// SalvageLedger returns the ledger in a generation's folder, each part from whichever
// file still has it whole. A part that neither has is nil.
func SalvageLedger(dir string) *Ledger {
	l := new(Ledger)
	for name, magic := range map[string]string{Columns: Magic, LedgerCopy: ledgerMagic} {
		file, err := blockfile.Open(filepath.Join(dir, name), magic)
		if err != nil {
			continue
		}
		salvage(file, IdentitiesColumn, &l.Identities)
		salvage(file, DepartedColumn, &l.Departed)
		salvage(file, RetiredIDsColumn, &l.Retired)
		salvage(file, AbsentColumn, &l.Absent)
		salvage(file, LiveColumn, &l.Live)
		_ = file.Close()
	}
	return l
}

// salvage copies a section, unless it is damaged.
func salvage[T any](file *blockfile.File, column Column[T], to *[]T) {
	_ = blockfile.Guard(func() error {
		*to = slices.Clone(column.In(file).All())
		return nil
	})
}

// CheckLedgerCopy verifies the ledger's own file, if the generation was made with one.
func (g *Generation) CheckLedgerCopy() error {
	if !g.Meta.LedgerCopied {
		return nil
	}
	path := filepath.Join(g.dir, LedgerCopy)
	file, err := blockfile.Open(path, ledgerMagic)
	if errors.Is(err, fs.ErrNotExist) {
		return &blockfile.Damage{Path: path, What: "it is missing"}
	} else if err != nil {
		return err
	}
	defer file.Close()
	return file.Verify()
}
