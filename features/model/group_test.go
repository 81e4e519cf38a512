package model

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAGroupGetsTheWordThatFitsItsPicturesTogether(t *testing.T) {
	// Each word has an axis, and the controls share the last.
	const dims = 5
	tagger := &tagger{words: []string{"market", "basket", "awning", "glacier"}}
	count := len(tagger.words) + len(controls)
	tagger.vectors.Reset(count, dims, nil)
	for i := range count {
		axis := make([]float32, dims)
		axis[min(i, dims-1)] = 1
		tagger.vectors.Set(i, axis)
	}
	var embeddings []Embedding
	for _, vector := range [][]float32{{1, 1.01, 0, 0, 0}, {1, 0, 1.01, 0, 0}, {1, 0, 0, 1.4, 0}, {0, 0, 0, 0, 1}} {
		embeddings = append(embeddings, Embedding{Vector: normalised(vector), Threshold: 0.5})
	}
	if diff := cmp.Diff([]GroupTag{{"market", []int{0, 1}}}, tagger.tagGroup(embeddings, dims)); diff != "" {
		t.Error(diff)
	}
	guess := Embedding{Vector: normalised([]float32{1.02, 0, 0, 0, 1})}
	if tags := tagger.tagGroup([]Embedding{guess, guess}, dims); tags != nil {
		t.Errorf("a word that fits hardly better than nonsense gave %v", tags)
	}
	if tags := tagger.tagGroup(embeddings[3:], dims); tags != nil {
		t.Errorf("a picture of nothing got %v", tags)
	}
}
