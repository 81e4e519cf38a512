package arrange

import (
	"cmp"
	"path"

	"github.com/espalier/espalier/features/descriptor"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/label"
	"github.com/espalier/espalier/index/internal/store/segment"
)

// LabelInput returns what labels are made of, for one row. It must run under blockfile.Guard.
func LabelInput(segments *segment.Set, ref segment.Ref) label.Picture {
	p := labelWords(segments, ref)
	s, row := segments.At(ref)
	p.Blank = segments.Blank(ref)
	switch pixels := s.Recipe.Pixels; {
	case pixels.ReadsText:
		p.Embedding.Vector = pixels.Numbers(s.Features.At(row))
	case pixels.UsesDescriptor():
		p.Palette = (*descriptor.Descriptor)(s.Features.At(row)).Colours()
	}
	return p
}

// labelWords is LabelInput without what is worked out from the picture's features.
func labelWords(segments *segment.Set, ref segment.Ref) label.Picture {
	s, row := segments.At(ref)
	record := s.Record(row)
	p := label.Picture{
		Text: s.Text(row), FileName: path.Base(cmp.Or(record.Member, record.Path)), Meta: record.Meta(),
		Colours: record.Colours, Width: record.Width, Height: record.Height, Embedding: model.Embedding{Threshold: record.Threshold},
	}
	if !s.Recipe.Words.PathText && len(record.Named.Fields) > 0 { // the names of folders then only filter
		p.Meta.Fields = record.Outer.Over(record.Own).Fields
	}
	return p
}
