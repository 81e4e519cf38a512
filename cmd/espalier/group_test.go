package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

func TestResultsAreReadHoweverTheyAreLaidOut(t *testing.T) {
	const a, b = `{"id":"a","title":"Jaguar"}`, `{"id":1.10}`
	for text, want := range map[string]string{
		a + "\n" + b:                            "a 1.10",
		a + "\r" + b + "\r":                     "a 1.10",
		"\ufeff" + a + "\r\n\r\n" + b:           "a 1.10",
		"[" + a + "," + b + "]":                 "a 1.10",
		"[\n{\n\"id\": \"a\"\n},\n" + b + "\n]": "a 1.10",
		"{\n\"id\": \"a\"\n}\n" + b:             "a 1.10",
		"[]":                                    "",
		"[" + a + ",\n" + b:                     "line 2: the JSON is cut short",
		a + "\r{\"title\":\"x\"}":               "line 2: it has no id",
		a + "\n// note\n" + b:                   "line 2: it is not JSON",
		"[\n" + a + ",\n[" + b + "]]":           "line 3: it is not one JSON object",
	} {
		path := filepath.Join(t.TempDir(), "results.jsonl")
		fixture.Must(t, os.WriteFile(path, []byte(text), 0o600))
		results, err := readResults(path)
		var ids []string
		for _, r := range results {
			ids = append(ids, r.ID)
		}
		if strings.HasPrefix(want, "line") {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		} else if got := strings.Join(ids, " "); err != nil || got != want {
			t.Errorf("%q: got %q, %v, want %q", text, got, err, want)
		}
	}
}

func FuzzResultValues(f *testing.F) {
	f.Add("[{\"id\":1},\r{}] 7 ]")
	f.Fuzz(func(t *testing.T, text string) {
		_ = eachValue(text, func(value []byte) error {
			if !json.Valid(value) {
				t.Fatalf("%q is no value", value)
			}
			return nil
		})
	})
}
