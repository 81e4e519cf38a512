package index

import (
	"slices"
	"strings"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/index/internal/duplicates"
	"github.com/espalier/espalier/index/internal/store/segment"
	"github.com/espalier/espalier/internal/date"
)

// hasSurplus reports a near copy whose file holds something that the best's does not,
// though the two look the same.
func hasSurplus(own, best *pictureFile, ownRecord, bestRecord *segment.Record) bool {
	if saysMore(ownRecord.Own, bestRecord) || isMasterOf(ownRecord, bestRecord) {
		return true
	}
	extras, err := duplicates.ReadExtras(own.holder, own.format)
	if err != nil || extras.Clip {
		return true
	}
	if !extras.Deep || bestRecord.Kind == features.Raw {
		return false
	}
	if best.Member != "" { // its header is not at hand
		return true
	}
	bestExtras, err := duplicates.ReadExtras(best.holder, best.format)
	return err != nil || !bestExtras.Deep
}

// isMasterOf reports a TIFF that is no smaller than a best which was compressed with loss.
// Such a best is the access copy, and often the only one of the two that was given metadata.
func isMasterOf(own, best *segment.Record) bool {
	isLossless := slices.Contains([]string{"tiff", "png", "bmp", "psd"}, best.Format) || best.Kind == features.Raw
	return own.Format == "tiff" && !isLossless && own.Width*own.Height >= best.Width*best.Height
}

// saysMore reports metadata inside a file that the best has neither inside it nor beside it.
// Sidecars and tables are not weighed for the file itself, as they outlive it.
func saysMore(own features.Metadata, best *segment.Record) bool {
	shown := best.Meta()
	isTimeOfSaving := slices.Contains([]string{date.Edit, date.Creation, date.CreationUTC}, own.TakenFrom)
	switch {
	case own.Taken != "" && !isTimeOfSaving && best.Own.Taken == "" && best.Outer.Taken == "",
		own.Camera != "" && shown.Camera == "",
		own.GPS != nil && shown.GPS == nil:
		return true
	}
	kept := map[string]bool{"": true}
	for _, text := range slices.Concat(textsOf(best.Own), textsOf(best.Outer)) {
		kept[text] = true
	}
	return slices.ContainsFunc(textsOf(own), func(text string) bool { return !kept[text] })
}

// textsOf lists what a person wrote, wherever a program has put it.
func textsOf(m features.Metadata) []string {
	texts := append([]string{m.Title, m.Caption}, m.Tags...)
	for _, field := range m.Fields {
		texts = append(texts, field.Value)
	}
	for i, text := range texts {
		texts[i] = strings.ToLower(text)
	}
	return texts
}
