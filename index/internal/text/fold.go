package text

import "strings"

// Fold returns the same text for the spellings of one word or phrase: whatever its
// case, accents, number, spaces and hyphens, and whether British or American.
func Fold(text string) string {
	stored, _ := split(nil, nil, text)
	var folded strings.Builder
	for _, w := range words(string(stored)) {
		if alwaysPlural[w.text] {
			folded.WriteString(w.text)
		} else {
			folded.WriteString(american(root(w.text)))
		}
	}
	return folded.String()
}

// alwaysPlural are other words without their s, like "Jean" and "wood".
var alwaysPlural = setOf("jeans woods sweets customs overalls")

// variants maps the roots of irregular plurals and spellings to one of them.
var variants = func() map[string]string {
	const pairs = `men:man women:woman children:child feet:foot teeth:tooth geese:goose mice:mouse oxen:ox leaves:leaf
wolves:wolf calves:calf knives:knife shelves:shelf loaves:loaf scarves:scarf cacti:cactus fungi:fungus skis:ski
taxis:taxi menus:menu emus:emu grey:gray jewellery:jewelry aeroplane:airplane tyre:tire plough:plow pyjamas:pajamas
moustache:mustache doughnut:donut yoghurt:yogurt chilli:chili catalogue:catalog omelette:omelet aluminium:aluminum
smilies:smiley mould:mold whisky:whiskey licence:license defence:defense programme:program archaeology:archeology`
	table := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		from, to, _ := strings.Cut(pair, ":")
		table[root(from)] = root(to)
	}
	return table
}()

// britishEndings are changed only in longer words, which spares "four" and "rise".
var britishEndings = [][2]string{
	{"our", "or"}, {"oured", "ored"}, {"ourful", "orful"}, {"tre", "ter"}, {"isation", "ization"}, {"lling", "ling"},
}

const minBritish = len("colour")

func american(root string) string {
	if variant, ok := variants[root]; ok {
		return variant
	}
	for _, ending := range britishEndings {
		// "Filling" is not "filing": a doubled l differs only after a second syllable.
		short := len(root) < minBritish || ending[0] == "lling" && len(root) < len("modelling")
		if stem, ok := strings.CutSuffix(root, ending[0]); ok && !short {
			return stem + ending[1]
		}
	}
	return root
}
