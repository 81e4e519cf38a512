package query

import (
	"errors"
	"reflect"
	"testing"
)

// vary calls visit once for each field within value, with that field alone set.
func vary(t *testing.T, value reflect.Value, visit func()) {
	defer value.SetZero()
	switch value.Kind() {
	case reflect.Struct:
		for i := range value.NumField() {
			vary(t, value.Field(i), visit)
		}
		return
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		vary(t, value.Index(0), visit)
		return
	case reflect.String:
		value.SetString("x")
	case reflect.Bool:
		value.SetBool(true)
	case reflect.Int:
		value.SetInt(1)
	default:
		t.Fatalf("a %s may not be printed by its value, as keyOf needs", value.Type())
	}
	visit()
}

func TestEachFieldOfAQueryHasItsOwnKey(t *testing.T) {
	var q Query
	seen := map[cacheKey]bool{keyOf("step", q): true}
	vary(t, reflect.ValueOf(&q).Elem(), func() {
		if seen[keyOf("step", q)] {
			t.Errorf("%+v shares its key", q)
		}
		seen[keyOf("step", q)] = true
	})
	if seen[keyOf("other step", q)] {
		t.Error("two steps share a key")
	}
}

func TestTheCacheKeepsRecentResultsWithinItsSize(t *testing.T) {
	s := new(Searcher)
	computes := func(text string, bytes int, failure error) (computed bool) {
		_, _ = Remember(s, "step", Query{Text: text}, func() (string, int, error) {
			computed = true
			return text, bytes, failure
		})
		return computed
	}
	const third = cacheBytes / 3
	for i, step := range []struct {
		text    string
		bytes   int
		failure error
		want    bool
	}{
		{"a", third, errors.New("cancelled"), true},
		{"a", third, nil, true},
		{"b", third, nil, true},
		{"c", third, nil, true},
		{"a", third, nil, false},
		{"d", third, nil, true}, // which pushes out b
		{"c", third, nil, false},
		{"b", third, nil, true},
		{"huge", 2 * cacheBytes, nil, true},
		{"huge", 2 * cacheBytes, nil, false},
	} {
		if got := computes(step.text, step.bytes, step.failure); got != step.want {
			t.Errorf("step %d: computed %q: %t", i, step.text, got)
		}
	}
}
