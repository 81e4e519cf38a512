package source

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// albumFiles are Google Takeout's names, in several languages, for an album's own JSON.
var albumFiles = []string{
	"metadata.json", "métadonnées.json", "metadaten.json", "metadatos.json", "metadati.json", "metadados.json", "metagegevens.json",
	"metadane.json", "metadades.json", "метаданные.json", "метадані.json", "メタデータ.json", "元数据.json", "中繼資料.json", "메타데이터.json",
}

// editedWords follow a hyphen in the name of a picture that was edited or that Google made
// from another. Takeout writes them in the account's language.
var editedWords = []string{
	"edited", "effects",
	"bearbeitet", "bewerkt", "modifié", "modificato", "ha editado", "editado", "editada", "editat", //nolint:misspell // not English
	"redigerad", "redigeret", "redigert", "muokattu", "muudetud", "rediģēts", "redaguota", "szerkesztett", "szerkesztve",
	"edytowane", "upraveno", "upravené", "urejeno", "uređeno", "düzenlendi", "düzenlenmiş", "diedit", "đã chỉnh sửa",
	"измененный", "изменённый", "изменено", "отредактировано", "змінено", "відредаговано", "редактирано", "измењено",
	"επεξεργασμένο", "ערוך", "נערך", "معدلة", "تم التعديل", "แก้ไขแล้ว",
	"編集済み", "编辑", "已编辑", "已修改", "已編輯", "편집", "편집됨", "수정됨",
}

// takeoutLetters is the length to which Takeout cuts the stem of a sidecar's name. A picture's may have one more.
const takeoutLetters = 46

var copyNumber = regexp.MustCompile(`\(\d+\)$`)

// cutCopyNumber parts "a(1)" into "a" and "(1)".
func cutCopyNumber(stem string) (rest, number string) {
	if strings.HasSuffix(stem, ")") {
		number = copyNumber.FindString(stem)
	}
	return strings.TrimSuffix(stem, number), number
}

// cutEdited takes the word for "edited" off a stem, or what is left of it in a name that was cut.
func cutEdited(stem string) (original string, isEdited bool) {
	hyphen := strings.LastIndexByte(stem, '-')
	if hyphen < 0 {
		return stem, false
	}
	ending := stem[hyphen+1:]
	wasCut := utf8.RuneCountInString(stem) >= takeoutLetters && utf8.RuneCountInString(stem) <= takeoutLetters+1
	for _, word := range editedWords {
		if word == ending || wasCut && strings.HasPrefix(word, ending) {
			return stem[:hyphen], true
		}
	}
	return stem, false
}

// takeoutNames lists the names that Takeout may give the JSON of a picture with a plain name, best first.
// It moves a copy's number to the end, cuts long names, and gives an edited picture no file of its own.
func takeoutNames(name string) (names []string) {
	add := func(picture, number string) {
		for _, long := range []string{picture + ".supplemental-metadata", picture} {
			letters := []rune(long)
			names = append(names, long+number+".json", string(letters[:min(len(letters), takeoutLetters)])+number+".json")
		}
	}
	extension := path.Ext(name)
	stem, number := cutCopyNumber(stemOf(name))
	// Cut before its number, a copy's name is that of the first picture.
	losesNumber := number != "" && utf8.RuneCountInString(stem) >= takeoutLetters
	if losesNumber {
		names = append(names, name+".supplemental-metadata.json", name+".json")
	} else {
		add(name, "")
	}
	if number != "" {
		add(stem+extension, number)
	}
	if losesNumber && strings.HasSuffix(stem, " ") { // a browser's number, which was there before Takeout
		add(name, "")
	}
	original, isEdited := cutEdited(stem)
	if !isEdited {
		return names
	}
	add(original+extension, number)
	if unnumbered, inner := cutCopyNumber(original); inner != "" && number == "" {
		add(unnumbered+extension, inner)
	}
	if extension == ".jpg" { // which is what an edit of any of these is saved as
		for _, before := range []string{".heic", ".jpeg", ".dng"} {
			add(original+before, number)
		}
	}
	return names
}

// motionName matches the clip that Takeout takes out of a Pixel's motion photo: "a.MP" of
// "a.MP.jpg", "a.MP~2" of "a.MP~2.jpg", "a(1).MP" of "a.MP(1).jpg", and "MVIMG_1" of "MVIMG_1.jpg".
var motionName = regexp.MustCompile(`^(?:(.*?)(\(\d+\))?(\.m[pv](?:~\d+)?)(?:\.mp4)?|(mvimg_[^.]*)(?:\.mp4)?)$`)

// motionStems returns the plain stems that the photo of a motion clip may have. Any other file has none.
// These names hold the time of the shot, so no other photo has the same.
func motionStems(name string) []string {
	name = strings.ToLower(name)
	if !strings.Contains(name, ".m") && !strings.HasPrefix(name, "mvimg_") { // which spares most names the search
		return nil
	}
	parts := motionName.FindStringSubmatch(plainName(name))
	if parts == nil {
		return nil
	}
	if older := parts[4]; older != "" {
		return []string{older}
	}
	stem := parts[1]
	number := parts[2]
	mark := parts[3]
	return slices.Compact([]string{stem + mark + number, stem + number + mark, stem + number})
}
