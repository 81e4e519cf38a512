package scrub

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/espalier/espalier/features"
)

// A word of a path ends at a space, or at the punctuation of a script that has no spaces.
const pathRune = `[^\s\p{Zs}"<>|。、，；「」（）]`

var (
	// pathStart is how a path from a root begins.
	pathStart = regexp.MustCompile(`(?i:\bfile:(?:[/\\]|[a-z]:))|` +
		`(?i:\b(?:smb|afp|nfs|cifs|s3|gs|sftp|ssh|davs?|content)://)|` +
		`\b[\w.-]+@[\w.-]+:[~/]|` + // scp's
		`\b[A-Za-z]:(?:\\|/[^\s/])|` +
		`\\\\[\w?.]|//\w[\w.-]*/|///\pL+\.\pL+\.|` + // shares, and what3words
		`(?:~(?:[a-z_][\w.-]*)?|\$\{?[A-Z_]{3,}\}?|%[A-Za-z_]{3,}%|\.\.?)[/\\][^\s/]|` +
		`/[\pL_.$@]`)

	// rootFolder is at the top of most machines, and so starts a path even if it is all of it.
	rootFolder = regexp.MustCompile(`^/(?:home|Users|Volumes|mnt|media|root|srv|tmp|var|etc|opt|usr|private|storage|sdcard)/`)

	homeFolder = regexp.MustCompile(`(?:^|/)(?:Users|Volumes)/[^/]+/.|/home/[^/]+/.`)

	firstWord = regexp.MustCompile(`^` + pathRune + `*`)
	nextWord  = regexp.MustCompile(`^\p{Zs}{1,2}(` + pathRune + `+)`)
	anyWord   = regexp.MustCompile(pathRune + `+`)

	// ordinarySlash is a word whose slash is not a path's.
	ordinarySlash = regexp.MustCompile(`(?i)^\(?(?:[\d.,]+(?:/[\d.,]+)+[a-z]{0,3}|f/[\d.]+|and/or|either/or|his/her|he/she|s/he|` +
		`[a-z]/[a-z]?|[\d.]*k?m/[hs]|/)$`)
	abbreviation = regexp.MustCompile(`\b(?:St|Mt|Dr|Mrs?|Ms|[Nn]o|[Vv]ol|[A-Z]|\d\d?)\.$`)
	anyExtension = regexp.MustCompile(`\.[A-Za-z][A-Za-z0-9]{0,4}$`)
)

// otherExtensions end the files that are named beside pictures.
var otherExtensions = strings.Fields(".txt .csv .tsv .xlsx .xls .doc .docx .pdf .json .xml .xmp .html .zip .tar .gz .lrcat .xcf")

// functionWords start the rest of a sentence, and seldom the last word of a folder's name.
var functionWords = strings.Fields("a after an and are as at before but by for from has i in is of on or since so the then to until " +
	"was were when where which while with")

// maxNameWords is the most words that the name of one file or folder is taken to have.
const maxNameWords = 8

var closers = map[rune]string{'"': `"`, '\'': `'`, '`': "`", '“': "”", '‘': "’", '«': "»", '<': ">"}

func findPaths(text string) (spans []span) {
	if !strings.ContainsAny(text, `/\`) {
		return nil
	}
	done := 0
	for _, start := range matches(pathStart, text) {
		if slash := strings.IndexByte(text[start.start:start.end], '/'); slash > 0 && !startsWord(text, start.start) {
			start.start += slash // the dot in "see./home/jo" is not the path's
		}
		if start.start < done || !startsWord(text, start.start) {
			continue
		}
		s := span{start.start, pathEnd(text, start.start)}
		if isRooted(text[s.start:s.end]) {
			spans = append(spans, s)
			done = s.end
		} else {
			done = s.start + len(firstWord.FindString(text[s.start:]))
		}
	}
	return append(spans, findRelativePaths(blank(text, spans))...)
}

// startsWord is false of the slashes in "and/or", "1/250", "(a)/b" and "</b>".
func startsWord(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	if unicode.In(before, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
		return at+1 < len(text) && text[at+1] < utf8.RuneSelf // these scripts put no space before a path
	}
	endsTerm := strings.ContainsRune(`/.)]%°<`, before) || unicode.Is(unicode.Sc, before)
	if text[at] == '/' && endsTerm {
		return rootFolder.MatchString(text[at:])
	}
	inEllipsis := text[at] == '.' && before == '.'
	return !isWordRune(before) && !unicode.IsMark(before) && !inEllipsis
}

// isRooted tells a path from a word after a slash, or between two: "cats /dogs", "/ˈkæt/".
func isRooted(found string) bool {
	if !strings.HasPrefix(found, "/") || strings.HasPrefix(found, "//") {
		return true
	}
	first, _, _ := strings.Cut(found, " ")
	inner := strings.Count(strings.Trim(found, "/"), "/")
	return strings.Contains(strings.Trim(first, "/"), "/") || rootFolder.MatchString(found) || namesFile(found) || inner >= 2
}

func namesFile(word string) bool {
	const longestExtension = len(".lrcat")
	word = word[max(0, len(word)-longestExtension):]
	return features.KindOfName(word) != "" || slices.Contains(otherExtensions, strings.ToLower(path.Ext(word)))
}

// pathEnd finds the end of a path, whose names may have spaces. Only quotes or a
// file's extension make that certain. Failing those, a path goes on while a
// separator follows soon, and then through the words that look like part of a name.
func pathEnd(text string, start int) int {
	end := start + len(firstWord.FindString(text[start:]))
	if closed, ok := quotedEnd(text, start, end); ok {
		return closed
	}
	soFar := func() string { return text[start:trimmed(text, span{start, end}).end] }
	for !namesFile(soFar()) {
		further := continuation(text, end)
		if further == end {
			if !anyExtension.MatchString(soFar()) {
				end = lastNameEnd(text, start, end)
			}
			break
		}
		end = further
	}
	return start + len(soFar())
}

// maxQuotedBytes is how far a closing quote is looked for: Linux's longest path.
const maxQuotedBytes = 4096

func quotedEnd(text string, start, wordEnd int) (end int, ok bool) {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	closer, quoted := closers[before]
	if !quoted {
		return 0, false
	}
	line, _, _ := strings.Cut(text[start:min(len(text), wordEnd+maxQuotedBytes)], "\n")
	inside, rest, closed := strings.Cut(line, closer)
	next, _ := utf8.DecodeRuneInString(rest)
	isApostrophe := isWordRune(next)
	return start + len(inside), closed && !isApostrophe
}

// wordAfter returns the word that follows end on the same line, or an empty span.
func wordAfter(text string, end int) span {
	at := nextWord.FindStringSubmatchIndex(text[end:])
	if at == nil {
		return span{}
	}
	return span{end + at[2], end + at[3]}
}

// continuation returns the end of the next word that is plainly more of a path, or else end.
func continuation(text string, end int) int {
	at := end
	for range maxNameWords {
		next := wordAfter(text, at)
		bare := trimmed(text, next)
		word := text[bare.start:bare.end]
		if next == (span{}) || startsPath(word) || endsSentence(text[:at]) {
			break
		}
		if namesFile(word) || strings.ContainsAny(word, `/\`) && !ordinarySlash.MatchString(word) {
			return next.end
		}
		at = next.end
	}
	return end
}

func endsSentence(text string) bool {
	const longestAbbreviation = len(" Mrs.")
	return strings.HasSuffix(text, ".") && !abbreviation.MatchString(text[max(0, len(text)-longestAbbreviation):])
}

func startsPath(word string) bool {
	at := pathStart.FindStringIndex(word)
	return at != nil && at[0] == 0
}

// lastNameEnd takes in the rest of a last name such as "John Smith". Words in lower case
// count too if the path has shown that it has spaces, or is what the text is about.
func lastNameEnd(text string, start, end int) int {
	anyCase := start == 0 || strings.Contains(text[start:end], " ") || strings.HasSuffix(text[:end], `\`)
	for range maxNameWords {
		last, _ := utf8.DecodeLastRuneInString(text[:end])
		next := wordAfter(text, end)
		word := text[next.start:next.end]
		first, _ := utf8.DecodeRuneInString(word)
		isName := unicode.IsUpper(first) || anyCase && isWordRune(first)
		endsClause := strings.ContainsRune(`,;:!?)/`, last) || endsSentence(text[:end])
		endsName := endsClause || strings.ContainsAny(word, `/\`) || slices.Contains(functionWords, strings.ToLower(word))
		if word == "" || !isName || endsName {
			break
		}
		end = next.end
	}
	return end
}

// findRelativePaths finds paths with no root. Such a one differs from "red/green/blue"
// only by its backslashes, a home folder in it, or the file at its end.
func findRelativePaths(text string) (spans []span) {
	from := -1 // the start of a run of words that all have separators
	done := 0
	for _, s := range matches(anyWord, text) {
		s = trimmed(text, s)
		word := text[s.start:s.end]
		if s.start < done || !strings.ContainsAny(word, `/\`) || ordinarySlash.MatchString(word) {
			from = -1
			continue
		}
		if from < 0 {
			from = s.start
		}
		names := strings.FieldsFunc(word, func(r rune) bool { return r == '\\' })
		hasFolders := len(names) >= 3 && strings.ContainsFunc(names[1], isWordRune)
		if namesFile(word) || hasFolders || homeFolder.MatchString(word) {
			done = pathEnd(text, s.start)
			spans = append(spans, span{from, done})
			from = -1
		}
	}
	return spans
}
