package segment

import (
	"bytes"
	"strings"

	"github.com/espalier/espalier/features"
)

// minContrast is below that of fog or a sparse page, and above that of a lens cap or an empty sheet.
const minContrast = 2

// Flawed reports a picture that is blank or broken, and so should not stand for others.
func (s *Set) Flawed(ref Ref) bool {
	return s.Blank(ref) || s.Record(ref).IsPartial()
}

// Blank reports a picture that is all one shade.
func (s *Set) Blank(ref Ref) bool {
	opened, row := s.At(ref)
	return opened.Fingerprints.At(row).Contrast < minContrast
}

// IsPartial reports a picture of which only a part could be decoded.
func (r *Record) IsPartial() bool { return strings.Contains(r.Warning, features.PartlyRead) }

// OuterWarning returns that field of a row's record. It is asked of every new row, and
// few have one, so the record is parsed only if the field's JSON name is in it.
func (s *Set) OuterWarning(ref Ref) string {
	opened, row := s.At(ref)
	if !bytes.Contains(opened.records.At(row), []byte(`"uw":`)) {
		return ""
	}
	return opened.Record(row).OuterWarning
}
