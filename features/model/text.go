package model

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/espalier/espalier/internal/parallel"
)

func prompt(description string) string { return "a photo of " + description }

// Describe returns the vector of a description, to compare with those of pictures.
func (m *Model) Describe(description string) ([]float32, error) {
	return m.encode(context.Background(), []string{prompt(description)}, nil)
}

// encode returns the vectors of texts, end to end. Texts of one length go
// together, so that none needs padding.
func (m *Model) encode(ctx context.Context, texts []string, progress func(done, total int64)) ([]float32, error) {
	if m.text == nil {
		return nil, errors.New("the model reads no text: use one of the CLIP family, such as --model default")
	}
	byLength := map[int][]int{}
	ids := make([][]int64, len(texts))
	for i, text := range texts {
		ids[i] = m.tokenizer.Encode(text)
		byLength[len(ids[i])] = append(byLength[len(ids[i])], i)
	}
	var batches [][]int
	for _, length := range slices.Sorted(maps.Keys(byLength)) {
		batches = slices.AppendSeq(batches, slices.Chunk(byLength[length], 32))
	}
	vectors := make([]float32, len(texts)*m.dims)
	done := new(atomic.Int64)
	return vectors, parallel.For(ctx, 0, len(batches), func(_, b int) error {
		if progress != nil {
			progress(done.Add(int64(len(batches[b]))), int64(len(texts)))
		}
		var rows [][]int64
		for _, i := range batches[b] {
			rows = append(rows, ids[i])
		}
		outputs, err := m.text.Run(m.inputs(m.text, nil, rows), []string{firstOf(m.text.Outputs, "text_embeds", "pooler_output")})
		for row := 0; err == nil && row < len(rows); row++ {
			if vector := pool(outputs[0], row); copy(vectors[batches[b][row]*m.dims:][:m.dims], normalised(vector)) != m.dims ||
				len(vector) != m.dims {
				err = errors.New("the model's text and picture vectors differ in length")
			}
		}
		return err
	})
}
