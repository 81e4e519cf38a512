package index

import (
	"os"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func (b *bed) completions(text string, limit int) []Count {
	b.Helper()
	x := b.open()
	defer x.Close()
	words, err := x.Suggest(text, limit)
	fixture.Must(b, err)
	return words
}

func TestCompletionsCountOnlyThePicturesThatAreThere(t *testing.T) {
	b := newBed(t).write(map[string]string{
		"gone/a.jpg": "#101", "gone/a.txt": "quokka quince", "gone/b.jpg": "#102", "gone/b.txt": "quokka quince",
		"gone/c.jpg": "#103", "gone/c.txt": "quokka quince", "d.jpg": "#104", "d.txt": "quince quail", "e.jpg": "#105", "e.txt": "quail",
	})
	fixture.Pictures(t, b.dir, 0, 40)
	b.build(BuildOptions{}, "")
	same(t, b.completions("qu", 5), []Count{{"quince", 4}, {"quokka", 3}, {"quail", 2}})
	same(t, b.find(Query{Text: "quokko"}), "a b c")

	fixture.Must(t, os.RemoveAll(b.at("gone")))
	b.build(BuildOptions{})
	same(t, b.completions("qu", 5), []Count{{"quail", 2}, {"quince", 1}})
	same(t, b.completions("qu", 1), []Count{{"quail", 2}})
	same(t, b.completions("qu", 0), []Count{})
	same(t, b.find(Query{Text: "quokko"}), "")
}
