package page_test

import (
	"fmt"
	"strings"

	"github.com/espalier/espalier/features/page"
)

func ExampleParse() {
	p, err := page.Parse(strings.NewReader(`<div><img src="cat.jpg" alt="A jaguar"><p>It hunts at dusk.</p></div>`),
		"", "https://example.org/cats/")
	if err != nil {
		panic(err)
	}
	fmt.Println(p.Pictures[0].URLs, p.Around(0))
	// Output: [https://example.org/cats/cat.jpg] It hunts at dusk.
}
