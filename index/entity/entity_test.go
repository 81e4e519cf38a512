package entity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/internal/fixture"
)

func testKB(t testing.TB) *concept.KB {
	kb, err := concept.Open("../testdata/format1/kb")
	fixture.Must(t, err)
	t.Cleanup(func() { _ = kb.Close() })
	return kb
}

func TestEachResultIsInExactlyOneGroup(t *testing.T) {
	kb := testKB(t)
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(strings.Fields("jaguar big cat tapir Coventry sports car the , 1920 東京")),
			0, 9).Draw(t,
			"words"), " ")
	})
	rapid.Check(t, func(t *rapid.T) {
		var results []Result
		var want, got []string
		for i := range rapid.IntRange(0, 25).Draw(t, "n") {
			want = append(want, fmt.Sprintf("%02d", i))
			results = append(results, Result{
				ID: want[i], Title: text.Draw(t, "title"), HTML: "<p>" + text.Draw(t, "page") + "<img src=a>",
			})
		}
		opts := Options{
			KB: kb, Paper: rapid.Bool().Draw(t, "paper"), Stages: Stages(rapid.IntRange(0, 7).Draw(t, "stages")),
			Grain: rapid.Float64Range(-3, 3).Draw(t, "grain"),
		}
		groups, err := Group(t.Context(), "jaguar", results, opts)
		for i, g := range groups {
			got = append(got, g.IDs...)
			if len(g.Concepts) > 5 || i > 0 && len(g.IDs) > len(groups[i-1].IDs) {
				t.Fatalf("bad group %+v", g)
			}
		}
		slices.Sort(got)
		if err != nil || !slices.Equal(got, want) {
			t.Fatal(got, err)
		}
	})
}

func TestExpansionJoinsResultsThatShareNoWord(t *testing.T) {
	results := []Result{
		{ID: "a", Text: "tapir"}, {ID: "b", Text: "Coventry"}, {ID: "c", Text: "rainforest"}, {ID: "d", Text: "sports car"},
	}
	for stages, want := range map[Stages]int{Meta | Text: 4, 0: 2} {
		if groups, _ := Group(t.Context(), "jaguar", results,
			Options{KB: testKB(t), Paper: true, Stages: stages}); len(groups) != want {
			t.Errorf("stages %d: got %v", stages, groups)
		}
	}
}

func TestTheContextRoundTheQueryCounts(t *testing.T) {
	var results []Result
	for i, about := range []string{"legume protein fibre", "comedy actor television", "legume protein pods", "comedy actor film"} {
		results = append(results, Result{
			ID: fmt.Sprint(i), HTML: fmt.Sprintf("<div><img src=a><p>view%c</p></div><div><p>Bean</p><p>%s</p></div>", 'a'+i, about),
		})
	}
	for context, want := range map[string]int{"picture": 4, "query": 2, "page": 2} {
		if groups, _ := Group(t.Context(), "bean", results, Options{Context: context}); len(groups) != want {
			t.Errorf("%s: got %v", context, groups)
		}
	}
}

func TestTooManyResultsAreRefused(t *testing.T) {
	if _, err := Group(t.Context(), "", make([]Result, MaxResults+1), Options{}); err == nil ||
		!strings.Contains(err.Error(), "1000") {
		t.Error(err)
	}
}

func FuzzGroup(f *testing.F) {
	f.Add("jaguar F-16", "Jaguar's big-cat 東京都庁舎", "<p>a jaguar<img src=a>b")
	kb := testKB(f)
	f.Fuzz(func(t *testing.T, query, text, html string) {
		groups, err := Group(t.Context(), query, []Result{
			{ID: "a", Title: text, URL: "/" + text, HTML: html}, {ID: "b", Text: text},
		}, Options{KB: kb})
		if err == nil && len(groups) == 0 {
			t.Fatal("no groups")
		}
	})
}
