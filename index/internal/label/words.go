package label

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espalier/espalier/index/internal/text"
)

// A word is what can be told of a word or phrase from its spelling alone.
type word struct {
	key   string
	thing *thing // or nil
	// mayBeName is set for a thing that is written as a person's name is, like "Rose".
	mayBeName bool
	// code is set for what nobody would say aloud, like "DSCF" or "b12".
	code bool
	// date is set for the name of a day or a month.
	date bool
	// series is set for the name of a set of pictures, like "Farm Security Collection".
	series bool
	// short is set for what may be an abbreviation, and vague for what fits any subject.
	short, vague bool
}

func newWord(given string) *word {
	lower := strings.ToLower(given)
	w := &word{key: text.Fold(given)}
	w.thing = things()[w.key]
	w.series = seriesWords[lower[strings.LastIndexAny(lower, " -")+1:]]
	w.mayBeName = lower != given && givenNames[lower]
	if w.thing == nil {
		w.code = isCode(lower)
		w.date = !slices.ContainsFunc(strings.Fields(lower), func(part string) bool { return !calendarWords[part] })
		w.short = isLatin(lower) && (len(lower) <= 2 || len(lower) <= 4 && given == strings.ToUpper(given))
		w.vague = text.IsCommon(lower) || !slices.ContainsFunc(strings.Fields(lower), func(part string) bool {
			return !vagueWords[part] && !filingWords[part]
		})
	}
	return w
}

func isLatin(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// isCode reports text in which no word could be spoken: each has a digit, or no vowel.
func isCode(lower string) bool {
	for part := range strings.FieldsFuncSeq(lower, func(r rune) bool { return r == ' ' || r == '-' }) {
		noVowel := isLatin(part) && !strings.ContainsAny(part, "aeiouy")
		if !noVowel && !strings.ContainsFunc(part, unicode.IsDigit) && !filingWords[part] {
			return false
		}
	}
	return true
}

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		set[w] = true
	}
	return set
}

// filingWords tell how pictures were made or are kept, wherever they are found.
var filingWords = setOf(`
dcim img dsc dscf dscn imgp imag cimg pict pxl mvimg gopr dji vid pano burst wa whats whatsapp takeout jpg jpeg png eps pdf psd
misc miscellaneous unsorted uncategorized uncategorised unknown unnamed undated unidentified untitled various none null tmp temp
acc accession inv ref fig fol vol neg shelfmark recto verso gmail hotmail yahoo
`)

// pathWords tell how pictures are kept when they are in a path, or before a number.
var pathWords = setOf(`
album app archive assets attachments backup batch box camera canon cd collection content data dataset default desktop disc disk
documents download downloads edit edited export exported exports file files final folder frame full google import imported
item large library media medium negative new nikon no old original originals output page pages plate print public raw reel
resized roll sample samples scan scanned scans series set sheet slide small sony source static test testing thumbs training
upload uploads val valid validation version volume web wp
`)

// vagueWords say little of what is shown, even as tags.
var vagueWords = setOf(`
black white grey gray red orange yellow green blue purple pink brown colour color colourful colorful background isolated
beautiful nice cute simple favourite favorite favourites favorites close-up closeup detail scene stock shot taken showing
shows shown standing sitting front side rear courtesy credit unsplash special style version converted part
blick ansicht aufnahme vue vista veduta gezicht utsikt widok вид foto fotografie fotografia fotografía photographie фото 写真 照片
`)

// poseWords follow the subject of a caption so often that the two are taken for a phrase.
var poseWords = setOf(`
standing sitting lying laying walking running flying swimming grazing resting sleeping eating playing riding holding looking
posing parked perched
`)

// mediumWords tell what a whole collection is made of, more often than what is in one picture.
var mediumWords = setOf("clipart cliparts vector graphic graphics artwork")

// calendarWords spell dates, which come from a picture's own date instead.
var calendarWords = setOf(`
monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat
january february march april june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
`)

// seriesWords end the name of a set of pictures, which says little of what is in them.
var seriesWords = setOf("collection series theme pack edition bequest fonds archive archives")

// backdrops has the keys of things that are more often behind the subject than the subject.
var backdrops = func() map[string]bool {
	keys := map[string]bool{}
	for w := range strings.FieldsSeq(`sky clouds horizon water reflection grass field ground tree branch leaf
rocks stone sand snow wall fence floor light shadow outdoors indoors nature head`) {
		keys[text.Fold(w)] = true
	}
	return keys
}()

// givenNames are the known things that people and pets are commonly named after.
var givenNames = setOf(`
rose daisy lily iris heather jasmine poppy ivy holly violet fern willow cherry dahlia magnolia robin jay wren kitty martin
colt bunny candy honey fawn raven erica veronica rosemary hazel olive myrtle laurel rowan brook dawn aurora sky heath cliff
`)

// creatorFields name, in lower case and letters only, the fields that say who made a picture.
var creatorFields = setOf(`
creator creators author authors artist artists photographer maker byline illustrator engraver painter designer studio dccreator
fotograf urheber künstler auteur photographe fotógrafo fotografo
`)

// classFields name those that say what is shown. They label groups and do not shape the
// tree, so that it can be measured against them.
var classFields = setOf("label labels labelname class classes classname category categories categoryname species breed commonname")

// answerWords are classes that mean nothing without their question.
var answerWords = setOf("true false yes no other n/a nan")

// creditFields name those that say who owns or keeps it.
var creditFields = setOf("credit creditline copyright rights owner publisher contributor donor repository institution")

// fieldKind returns a field's name as the lists here spell it.
func fieldKind(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
