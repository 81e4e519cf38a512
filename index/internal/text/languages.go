package text

import "math/bits"

// functionWords has, for each language, the articles, prepositions and the like that
// stopWords leaves out. Many are English nouns, such as "van", "war" and "hat", so they
// say nothing only in a text that is in their language.
var functionWords = [...]string{
	// Dutch
	`aan achter bij boven dat de deze die dit door een en er haar het hij hun met naar naast niet nog om onder ook op
	te tegen ten ter tijdens tot tussen uit van vanaf vanuit voor waar wordt zij zijn`,
	// German
	`am ans auf aus bei beim das dem den der des die diese dieser dieses ein eine einem einen einer eines gegen hat hinter
	ihr ihre ihrem ihren im ins ist mit neben ohne sein seine seinem seinen um und unter vom von vor war waren während
	zum zur zwischen über`,
	// French
	`au aux avec car cet chez dans de depuis derrière des devant du en entre est et la le les leur leurs lors par pendant
	pour près sa sans ses son sous sur un une vers été`,
	// Spanish
	`al ante bajo cerca con de del desde durante el en entre es esta este está frente fue hacia hasta junto la las los para
	por se sin sobre son su sus tras un una unas unos`,
	// Italian
	`ad agli ai al alla alle allo col come con da dai dal dalla degli dei del della delle dello di dove durante ed fra gli il
	la le lo nei nel nella nelle per presso sono sopra sotto su sua sui sul sulla suo tra un una uno verso vicino`,
	// Portuguese
	`ao aos às com da das de do dos durante em entre foi junto na nas nos num numa os para pela pelo perto por sem seu sob
	sobre sua um uma`,
	// Swedish, Danish and Norwegian
	`af av bak bakom de dem den der det efter ei en er et ett etter fra framför från för foran har hos ikke inte med mellan
	mellem mellom mod mot och og om på sig sin som til till ved vid är över`,
	// Polish and Czech
	`ale dla jak jako je jest jsou ke która który między na nad nie oraz od po pod podczas pro przed przez przy před při
	se się są ve we za ze`,
}

// languagesOf has a bit for each of functionWords' lists that a word is in.
var languagesOf = func() map[string]uint {
	languages := map[string]uint{}
	for language, list := range functionWords {
		for w := range setOf(list) {
			languages[w] |= 1 << language
		}
	}
	return languages
}()

// minEvidence is how many of a language's function words put a text in that language.
const minEvidence = 2

// markFunctionWords marks as empty, in stored text, the function words of the language
// that it has most of. English wins a tie.
func markFunctionWords(stored []byte) {
	text := string(stored)
	var counts [len(functionWords)]int
	english := 0
	for _, w := range words(text) {
		if englishStopWords[w.text] {
			english++
			continue
		}
		for set := languagesOf[w.text]; set != 0; set &= set - 1 {
			counts[bits.TrailingZeros(set)]++
		}
	}
	var likeliest uint
	most := max(minEvidence, english+1)
	for language, count := range counts {
		if count > most {
			most = count
			likeliest = 0
		}
		if count == most {
			likeliest |= 1 << language
		}
	}
	if likeliest == 0 {
		return
	}
	offset := 0
	for _, w := range words(text) {
		if languagesOf[w.text]&likeliest != 0 && !isNamePart(w) {
			stored[offset] |= markEmpty
		}
		offset += 1 + len(w.text)
	}
}

// isNamePart reports a capital in the middle of a sentence, as in "door Van Gogh".
func isNamePart(w word) bool { return w.mark&(markCapital|markUpper) != 0 && w.mark&markBreak == 0 }
