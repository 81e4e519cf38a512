package wiki

import (
	"regexp"
	"strings"
)

// A page that only lists the things of one name is no concept. Wikipedias mark such
// disambiguation pages and set indexes by a template, or by hand with a category.
var (
	indexTemplate = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`dab|disamb|disambig|geodis|hndis|numberdis|mathdab|schooldis|roaddis|(?:.+ )?disambiguation(?: page| cleanup)?`,
		`sia|set ?index(?: article)?|surnames?|given names?|nickname|molformindex|molformdisambig`,
		`(?:plant|animal|fungus) common name`,
		`(?:ship|mountain|lake|river|road|sport|storm|locomotive|media|enzyme|chemistry|molecular formula) ?index`,
		`begriffsklärung|homonymie|patronymie|toponymie|desambiguación|desambiguação|desambiguació|desambig|disambigua|dezambiguizare`,
		`dp|dpintro|ujednoznacznienie|rozcestník|egyért|förgrening|gren|flertydig|pekerside|täsmennyssivu|anlam ayrımı|định hướng`,
		`неоднозначность|многозначность|однофамильцы|список однофамильцев|одноимённые нп|неоднозначність|пояснение`,
		`αποσαφήνιση|פירושונים|توضيح|aimai|曖昧さ回避|消歧义|消歧義|동음이의`,
	}, "|") + `)$`)
	indexCategory = regexp.MustCompile(`(?i)^\[\[\s*category\s*:\s*(?:all[ _])?(?:set[ _]ind(?:ex[ _]articles|ices)|disambiguation[ _]pages)`)
)

// maxTemplateName bounds the search for the end of a name.
const maxTemplateName = 200

// marksIndex reports the call of a template, from its "{{" on, that marks such a page.
func marksIndex(call string) bool {
	call = call[len("{{"):min(len(call), maxTemplateName)]
	end := strings.IndexAny(call, "|}")
	if end < 0 {
		return false
	}
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(call[:end]), "_", " "))
	name := strings.TrimPrefix(strings.Join(words, " "), "template:")
	onlyStylesTitle := name == "italic disambiguation"
	return !onlyStylesTitle && indexTemplate.MatchString(name)
}
