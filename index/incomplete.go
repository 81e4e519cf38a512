package index

import "fmt"

// An IncompleteError ends an export that wrote all it could get, which was not all
// it was asked for. What it wrote is sound. It is an ErrUnreachable.
type IncompleteError struct {
	// Missing names each file that is not in the export, and why. It is never empty.
	Missing []Skip
	// Wanted counts the files that were asked for, companions included.
	Wanted int
}

func (e *IncompleteError) Error() string {
	first := e.Missing[0]
	return fmt.Sprintf("%d of %d files could not be exported, such as %s: %s", len(e.Missing), e.Wanted, first.Source, first.Reason)
}

func (e *IncompleteError) Unwrap() error { return ErrUnreachable }

// incomplete returns nil if nothing is missing.
func incomplete(missing []Skip, wanted int) error {
	if len(missing) == 0 {
		return nil
	}
	return &IncompleteError{Missing: missing, Wanted: wanted}
}
