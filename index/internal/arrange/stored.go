package arrange

import (
	"cmp"
	"path"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/label"
	"github.com/espalier/espalier/index/internal/segment"
)

// LabelInput returns what labels are made of, for one row. It must run under blockfile.Guard.
func LabelInput(shelf *segment.Shelf, ref segment.Ref) label.Picture {
	p := labelWords(shelf, ref)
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

// labelWords is LabelInput without what is worked out from the picture's look.
func labelWords(shelf *segment.Shelf, ref segment.Ref) label.Picture {
	s, row := shelf.At(ref)
	record := s.Record(row)
	p := label.Picture{
		Text: s.Gist(row), FileName: path.Base(cmp.Or(record.Member, record.Path)), Meta: record.Meta(),
		Colours: record.Colours, Width: record.Width, Height: record.Height, Sight: model.Sight{Bar: record.Bar},
	}
	if !s.Recipe.Words.PathText && len(record.Named.Fields) > 0 { // the names of folders then only filter
		p.Meta.Fields = record.Outer.Over(record.Own).Fields
	}
	return p
}
