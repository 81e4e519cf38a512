package entity

import (
	"os"
	"strings"
	"testing"

	"github.com/espalier/espalier/features/concept"
	"github.com/espalier/espalier/index/internal/gist"
	"github.com/espalier/espalier/internal/fixture"
)

// ambient returns AMBIENT's lines, and the knowledge base in ESPALIER_BENCH_KB.
func ambient(b *testing.B) (*concept.KB, []string) {
	kb, err := concept.Open(os.Getenv("ESPALIER_BENCH_KB"))
	if err != nil {
		b.Skip(err)
	}
	data, _ := os.ReadFile(fixture.Shared(b, "text/ambient/results.txt"))
	return kb, strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
}

func BenchmarkGroupStored(b *testing.B) {
	kb, lines := ambient(b)
	topics, _ := os.ReadFile(fixture.Shared(b, "text/ambient/topics.txt"))
	hits := make([]gist.Hit, len(lines))
	for i, line := range lines {
		cells := strings.Split(line+"\t\t", "\t")
		hits[i], _ = Result{ID: cells[0], URL: cells[1], Title: cells[2], Text: cells[3]}.hit(kb)
	}
	for b.Loop() {
		for i, topic := range strings.Split(strings.TrimSpace(string(topics)), "\n")[1:] {
			_, err := GroupStored(strings.Split(topic, "\t")[1], hits[100*i:][:100], nil, Options{KB: kb})
			fixture.Must(b, err)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(hits)/100), "ms/page")
}

func BenchmarkLink(b *testing.B) {
	kb, lines := ambient(b)
	b.SetBytes(int64(len(strings.Join(lines, ""))))
	for b.Loop() {
		for _, line := range lines {
			_, err := kb.Link(line, concept.LinkOptions{})
			fixture.Must(b, err)
		}
	}
}
