package text

// flagTerm marks a known word or phrase that has no other flag.
const flagTerm = 1 << 7

// A run counts a word, or words in a row, in the sample.
type run struct {
	count       int32
	inPhrases   int32 // for a word: its count inside its commonest phrase
	first, last Key
	tag         bool
}

// findPhrases returns the flags of the sample's words and phrases. Words in a row
// are a phrase if someone used them as a tag, or if they are found together at
// least three times and most of the time that each is found at all, as with
// "polar bear" and unlike "big bear".
func findPhrases(sample []Item) map[Key]byte {
	singles := map[Key]run{}
	eachPassage(sample, func(_ role, ws []word, keys []Key) {
		for i, k := range keys {
			if ws[i].mark&markEmpty == 0 || isCode(ws[i:min(i+2, len(ws))]) {
				singles[k] = run{count: singles[k].count + 1}
			}
		}
	})
	runs := map[Key]run{}
	eachPassage(sample, func(r role, ws []word, keys []Key) {
		if n := len(ws); isTag(r, n) && n > 1 {
			key := phraseKey(ws)
			runs[key] = run{count: runs[key].count + 1, first: keys[0], last: keys[n-1], tag: true}
			return
		}
		for i := range ws {
			if singles[keys[i]].count < minPhraseCount {
				continue
			}
			key := keys[i]
			for j := i + 1; j < min(len(ws), i+maxPhraseWords) && ws[j].mark&markBreak == 0; j++ {
				key = key.then(keys[j])
				if singles[keys[j]].count >= minPhraseCount || isCode(ws[i:j+1]) {
					old := runs[key]
					runs[key] = run{count: old.count + 1, first: keys[i], last: keys[j], tag: old.tag || isCode(ws[i:j+1])}
				}
				if ws[j].mark&markEmpty != 0 && ws[j].text != "of" {
					break
				}
			}
		}
	})

	flags := make(map[Key]byte, len(singles))
	for key, r := range runs {
		if r.tag || r.cohesive(singles) {
			flags[key] |= flagTerm
			flags[r.first] |= flagStarts
			for _, k := range [...]Key{r.first, r.last} {
				if w, ok := singles[k]; ok {
					w.inPhrases = max(w.inPhrases, r.count)
					singles[k] = w
				}
			}
		}
	}
	for key, w := range singles {
		flags[key] |= flagTerm
		if w.inPhrases*10 >= w.count*8 {
			flags[key] |= flagBound
		}
	}
	return flags
}

const minPhraseCount = 3

// cohesive asks that the rarer end be mostly found in this phrase, and the
// commoner end not be a word that goes with anything.
func (r run) cohesive(singles map[Key]run) bool {
	a, b := singles[r.first].count, singles[r.last].count
	return r.count >= minPhraseCount && r.count*10 >= min(a, b)*6 && r.count*10 >= max(a, b)
}

func eachPassage(sample []Item, visit func(r role, ws []word, keys []Key)) {
	var s scratch
	for _, it := range sample {
		s.passages = it.passages(s.passages[:0])
		for _, p := range s.passages {
			s.words = p.words(s.words[:0])
			s.keys = s.keys[:0]
			for _, w := range s.words {
				s.keys = append(s.keys, keyOf(w.text))
			}
			visit(p.role, s.words, s.keys)
		}
	}
}
