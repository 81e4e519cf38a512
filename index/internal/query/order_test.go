package query

import (
	"slices"
	"testing"
)

func TestBetterScoresComeFirstAndEqualOnesFromAllOverTheTree(t *testing.T) {
	const count = 1000
	hits := &Hits{All: true, Scores: slices.Repeat([]float32{0.5}, count)}
	hits.Scores[700] = 1
	hits.Scores[3] = 0.51
	hits.Scores[0] = 0.49
	picks := make([]int32, count)
	for i := range picks {
		picks[i] = int32(i)
	}
	sortByRelevance(hits, picks)
	if picks[0] != 700 || picks[1] != 3 || picks[count-1] != 0 {
		t.Errorf("the order is %v ... %v", picks[:2], picks[count-1])
	}
	tenths := map[int32]bool{}
	for _, position := range picks[2:22] {
		tenths[position*10/count] = true
	}
	if len(tenths) < 9 {
		t.Errorf("the first ties are %v", picks[2:22])
	}
}

func TestAPictureFoundTwiceHasBothScores(t *testing.T) {
	positions, scores := sumByPosition([]scored{newScored(9, 1), newScored(2, 0.25), newScored(9, 0.5)})
	if !slices.Equal(positions, []uint32{2, 9}) || !slices.Equal(scores, []float32{0.25, 1.5}) {
		t.Error(positions, scores)
	}
}
