package scrub

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	// link is a web address, with its scheme or with a host that could be nothing else.
	link = regexp.MustCompile(`(?i)(?:\bhttps?://|\bwww\.|` +
		`\b(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|info|io|co|gl|codes|app|uk|de|fr|nl|cz|ru|jp|au|ca|eu)/)[^\s<>"]+`)

	// mapLink is an address whose whole purpose is a place, however short it is.
	mapLink = regexp.MustCompile(`(?i)^(?:https?://)?(?:[a-z0-9-]+\.)*?(?:` +
		`maps?\.[a-z0-9.-]+\.[a-z]+/.|maps\.apple/|(?:google|bing|yandex|goo|naver)\.[a-z.]+/maps?\b|earth\.google\.|g\.page/|` +
		`(?:osm\.org|openstreetmap\.[a-z]+)/(?:go/|node/|way/|note/|search|\?|#)|` +
		`(?:w3w\.co|what3words\.com|plus\.codes|geohash\.org|geohack\.toolforge\.org|waze\.com|mapy\.[a-z]+|` +
		`(?:wego|share)\.here\.com|omaps\.app|osmand\.net|mapquest\.com)/.)`)

	// mapParameter is how any other site's address holds a position.
	mapParameter = regexp.MustCompile(`(?i)[?&#;](?:m?lat|m?lon|lng|latitude|longitude|s?ll|latlng|coords?)=[-+]?\d|` +
		`[#=@]\d{1,2}(?:\.\d+)?/-?\d{1,3}\.\d+/-?\d{1,3}\.\d+`)

	// localLink leads to the owner's own machine or network, or carries a path there.
	localLink = regexp.MustCompile(`(?i)^https?://(?:[^/@]*@)?(?:` +
		`(?:localhost|[a-z0-9.-]+\.(?:local|lan)|\[::1\])(?:[:/]|$)|(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+(?:[:/]|$))|` +
		`[=#](?:file:|~/|[a-z]:[\\/]|\\\\|/(?:home|users|volumes|mnt|media|root|srv|var|tmp)/)`)

	escapedWord = regexp.MustCompile(`\S*%[0-9A-Fa-f]{2}\S*`)
)

// findLinks sorts the web addresses in a text into those that give away a position
// or a path, and the rest. Any other word with percent escapes is judged by what it spells.
func findLinks(text string) (private, public []span) {
	if strings.Contains(text, "/") {
		for _, s := range matches(link, text) {
			insidePath := s.start > 0 && strings.ContainsRune(`/\@`, rune(text[s.start-1]))
			if insidePath && !strings.HasPrefix(strings.ToLower(text[s.start:s.end]), "http") {
				continue // a folder named for a site, as in /var/www/example.org/a.jpg
			}
			if isPrivateLink(unescape(text[s.start:s.end])) {
				private = append(private, trimmed(text, s))
			} else {
				public = append(public, trimmed(text, s))
			}
		}
	}
	if strings.Contains(text, "%") {
		for _, s := range matches(escapedWord, blank(text, public)) {
			written := text[s.start:s.end]
			spelled := unescape(written)
			hidesPath := len(findPaths(spelled)) > len(findPaths(written))
			if hidesPath || len(findPositions(spelled)) > 0 {
				private = append(private, trimmed(text, s))
			}
		}
	}
	return private, public
}

func isPrivateLink(address string) bool {
	return mapLink.MatchString(address) || mapParameter.MatchString(address) || localLink.MatchString(address) ||
		len(findPositions(address)) > 0
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
