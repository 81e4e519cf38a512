package segment

import (
	"strings"

	"github.com/espalier/espalier/features"
)

// minContrast is below that of fog or a sparse page, and above that of a lens cap or an empty sheet.
const minContrast = 2

// Flawed reports a picture that is blank or broken, and so should not stand for others.
func (s *Shelf) Flawed(ref Ref) bool {
	opened, row := s.At(ref)
	if opened.Fingerprints.At(row).Contrast < minContrast {
		return true
	}
	return strings.Contains(opened.Record(row).Warning, features.PartlyRead)
}
