package concept_test

import (
	"context"
	"fmt"
	"os"

	"github.com/espalier/espalier/features/concept"
)

func ExampleKB_Link() {
	dir, _ := os.MkdirTemp("", "kb")
	defer os.RemoveAll(dir)
	if _, err := concept.Build(context.Background(), []string{"testdata/dump.xml"}, dir, concept.BuildOptions{}); err != nil {
		panic(err)
	}
	kb, _ := concept.Open(dir)
	defer kb.Close()
	for _, text := range []string{"a jaguar in the rainforest", "a jaguar sports car from coventry"} {
		mentions, _ := kb.Link(text, concept.LinkOptions{})
		fmt.Println(mentions[0].Text, "is", mentions[0].Name)
	}
	// Output:
	// jaguar is Jaguar
	// jaguar is Jaguar Cars
}
