package features

import (
	"fmt"
	"strings"

	"github.com/espalier/espalier/internal/embedded"
)

const (
	// maxMetadata bounds one XMP packet, text chunk or colour profile.
	maxMetadata = embedded.MaxBlock
	maxText     = 32 << 10
	maxTags     = 1000 // and the values of one field
)

var blockTooLarge = fmt.Sprintf("a block of its metadata is over the limit of %d MiB, and was not read to its end", maxMetadata>>20)

var blockUnread = fmt.Sprintf("a block of its metadata is damaged, or over the limit of %d MiB", maxMetadata>>20)

// cutToLimits shortens what is too long, and says what it cut, or returns "".
func (m *Metadata) cutToLimits() (warning string) {
	cut := func(what string, text *string) {
		if len(*text) > maxText {
			*text = strings.ToValidUTF8((*text)[:maxText], "")
			warning = fmt.Sprintf("its %s was cut at %d KiB, which is the limit", what, maxText>>10)
		}
	}
	if len(m.Tags) > maxTags {
		warning = fmt.Sprintf("the first %d of its %d tags were kept, which is the limit", maxTags, len(m.Tags))
		m.Tags = m.Tags[:maxTags]
	}
	for i := range m.Tags {
		cut("tag", &m.Tags[i])
	}
	var fields []Field
	values := map[string]int{}
	for _, f := range m.Fields {
		values[f.Name]++
		if values[f.Name] > maxTags {
			warning = fmt.Sprintf("the first %d values of %s were kept, which is the limit", maxTags, f.Name)
			continue
		}
		cut(f.Name, &f.Value)
		fields = append(fields, f)
	}
	m.Fields = fields
	cut("camera", &m.Camera)
	cut("title", &m.Title)
	cut("caption", &m.Caption)
	return warning
}
