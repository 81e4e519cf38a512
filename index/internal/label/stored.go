package label

import (
	"cmp"
	"path"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/segment"
)

// Stored returns a picture as its segment holds it. It must run under blockfile.Guard.
func Stored(shelf *segment.Shelf, ref segment.Ref) Picture {
	p := StoredWords(shelf, ref)
	s, row := shelf.At(ref)
	p.Blank = shelf.Blank(ref)
	switch pixels := s.Recipe.Pixels; {
	case pixels.Describes:
		p.Sight.Vector = pixels.Numbers(s.Looks.At(row))
	case pixels.Described():
		p.Palette = (*descriptor.Descriptor)(s.Looks.At(row)).Colours()
	}
	return p
}

// StoredWords is Stored without what is worked out from the picture's look.
func StoredWords(shelf *segment.Shelf, ref segment.Ref) Picture {
	s, row := shelf.At(ref)
	record := s.Record(row)
	p := Picture{
		Text: s.Gist(row), FileName: path.Base(cmp.Or(record.Member, record.Path)), Meta: record.Meta(),
		Colours: record.Colours, Width: record.Width, Height: record.Height, Sight: model.Sight{Bar: record.Bar},
	}
	if !s.Recipe.Words.PathText && len(record.Named.Fields) > 0 { // the names of folders then only filter
		p.Meta.Fields = record.Outer.Over(record.Own).Fields
	}
	return p
}
