package projection

import (
	"bytes"
	"encoding/gob"
	"reflect"
	"testing"

	"github.com/espalier/espalier/internal/fixture"
)

// Gob matches fields by name, and reads one that was renamed as zero, with no error.
func TestAStoredSpaceKeepsItsFieldNames(t *testing.T) {
	type format1 struct {
		Inputs, LookDims, TextDims int
		Mean, Basis                []float32
		Terms                      []string
		TermVectors                []float32
		TextScale                  float32
		Examples                   []float32
	}
	want := format1{2, 1, 1, []float32{1, 2}, []float32{3, 4}, []string{"heron"}, []float32{5}, 6, []float32{7, 8}}
	var data bytes.Buffer
	fixture.Must(t, gob.NewEncoder(&data).Encode(want))
	s, err := Unmarshal(data.Bytes())
	fixture.Must(t, err)
	var got format1
	fixture.Must(t, gob.NewDecoder(bytes.NewReader(s.Marshal())).Decode(&got))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
