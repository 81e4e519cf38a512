package label

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/features/model"
	"github.com/espalier/espalier/index/internal/text"
	"github.com/espalier/espalier/internal/fixture"
	"github.com/espalier/espalier/tree"
)

// halves returns the nodes of a tree that halves a range, to some depth.
func halves(size, depth int) []tree.Node {
	nodes := []tree.Node{{End: uint32(size)}}
	for i := 0; i < 1<<depth-1; i++ {
		n := nodes[i]
		middle := (n.Start + n.End) / 2
		nodes[i].First = uint32(len(nodes))
		nodes[i].Children = 2
		nodes = append(nodes, tree.Node{Parent: uint32(i), Start: n.Start, End: middle}, tree.Node{Parent: uint32(i), Start: middle, End: n.End})
	}
	for i := 1<<depth - 1; i < len(nodes); i++ {
		nodes[i].First = uint32(len(nodes))
	}
	return nodes
}

func TestTheWorkDependsOnTheNodesAndNotOnTheirSizes(t *testing.T) {
	vocabulary, err := text.OpenVocabulary(text.Collect(slices.Values([]text.Item{})))
	fixture.Must(t, err)
	reads := func(size int) int64 {
		var count atomic.Int64
		_, err := Tree(t.Context(), Job{Nodes: halves(size, 3), Vocabulary: vocabulary, Picture: func(int) Picture {
			count.Add(1)
			return Picture{}
		}})
		fixture.Must(t, err)
		return count.Load()
	}
	if small, large := reads(10_000), reads(1_000_000); large != small {
		t.Errorf("read %d pictures of 10,000, and %d of a million", small, large)
	}
}

func TestAModelNamesAGroupWhosePicturesHaveNoTags(t *testing.T) {
	result, err := Tree(t.Context(), Job{
		Nodes: halves(40, 1),
		Picture: func(position int) Picture {
			return Picture{Embedding: model.Embedding{Threshold: float32(position / 20)}}
		},
		TagGroup: func(_ context.Context, embeddings []model.Embedding) ([]model.GroupTag, error) {
			if embeddings[0].Threshold == 0 {
				return []model.GroupTag{{Text: "market", Pictures: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}}}, nil
			}
			return []model.GroupTag{{Text: "carnival", Pictures: []int{0, 1}}}, nil
		},
	})
	fixture.Must(t, err)
	if want := []string{"", "market", "mixed colours"}; !slices.Equal(result.Labels, want) {
		t.Errorf("got %q, want %q", result.Labels, want)
	}
}

func TestAModelsStrayAnimalNeverNamesPeople(t *testing.T) {
	result, err := Tree(t.Context(), Job{
		Nodes: halves(12, 1),
		Picture: func(position int) Picture {
			own, _ := text.OfText(nil, text.Text{MachineTags: []string{[]string{"people", "people", "baboon"}[position%3]}})
			return Picture{Text: text.Item{Own: own, Picture: -1}}
		},
		TagGroup: func(context.Context, []model.Embedding) ([]model.GroupTag, error) {
			return []model.GroupTag{{Text: "people", Pictures: []int{0, 1, 3, 4}}}, nil
		},
	})
	fixture.Must(t, err)
	if label := result.Labels[1]; !strings.HasPrefix(label, "people") || strings.Contains(label, "\n") {
		t.Errorf("got %q", label)
	}
}

func TestNoWordIsBroaderThanItself(t *testing.T) {
	const tallest = 6
	for _, word := range things() {
		level := []*thing{word}
		for range tallest {
			var above []*thing
			for _, w := range level {
				above = slices.Concat(above, w.broader, w.doubtful)
			}
			level = above
		}
		if len(level) > 0 {
			t.Fatalf("%q has no top", word.text)
		}
	}
}

func TestMostOfTheModelsWordsHaveABroaderOne(t *testing.T) {
	data, err := os.ReadFile("../../../features/model/vocabulary.txt")
	fixture.Must(t, err)
	words := strings.FieldsFunc(string(data), func(r rune) bool { return r == ',' || r == '\n' })
	known := 0
	for _, word := range words {
		if things()[text.Fold(word)] != nil {
			known++
		}
	}
	if known*4 < len(words)*3 {
		t.Errorf("only %d of %d are known", known, len(words))
	}
}

func FuzzLabels(f *testing.F) {
	f.Add("Box 12: Jean-Victor de la Balin's sea lions", "a/B c/d_01.png", "c. 1920", "Evans, W., 1903 (US)")
	f.Add("Albumen print. Gift of J. O’Brien; vue de l'église", "Val d'Isère/a.png", "", "McKay")
	f.Fuzz(func(t *testing.T, given, path, taken, creator string) {
		own, err := text.OfText(nil, text.Text{Title: given, Tags: []string{given}, Path: path})
		fixture.Must(t, err)
		p := Picture{Text: text.Item{Own: own, Picture: -1}}
		p.Meta.Taken = taken
		p.Meta.Caption = given
		p.Meta.Fields = append(p.Meta.Fields, features.Field{Name: "creator", Value: creator})
		result, err := Tree(t.Context(), Job{Nodes: halves(8, 1), Picture: func(position int) Picture {
			return []Picture{p, {}}[position/4]
		}})
		fixture.Must(t, err)
		if result.Labels[1] == "" || result.Labels[1] == result.Labels[2] {
			t.Errorf("got %q", result.Labels)
		}
	})
}

func TestAMedleyListsItsLargestSubjects(t *testing.T) {
	const size = 100
	result, err := Tree(t.Context(), Job{
		Nodes: halves(2*size, 1),
		Picture: func(position int) Picture {
			tag := "oddment" + string(rune('a'+position%26)) + string(rune('a'+position/26))
			switch {
			case position < 10:
				tag = "quark"
			case position < 18:
				tag = "zither"
			case position < 24:
				tag = "plinth"
			}
			own, _ := text.OfText(nil, text.Text{Tags: []string{tag}})
			return Picture{Text: text.Item{Own: own, Picture: -1}}
		},
	})
	fixture.Must(t, err)
	if want := []string{"", "quark\nzither\nplinth and more", "mixed pictures"}; !slices.Equal(result.Labels, want) {
		t.Errorf("got %q, want %q", result.Labels, want)
	}
}
