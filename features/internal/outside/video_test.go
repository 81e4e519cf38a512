package outside

import "testing"

func TestATagThatIsGivenTwiceHasOneValue(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"creation_time", "2020-01-01T04:30:00.000000Z;2020-01-01T04:30:00Z", "2020-01-01T04:30:00Z"},
		{"title", "Dawn; the pier;Dawn; the pier", "Dawn; the pier"},
		{"title", "Dawn; the pier", "Dawn; the pier"},
		{"keywords", "heron;otter", "heron;otter"},
		{"title", "", ""},
	} {
		if got := oneValue(c.name, c.value); got != c.want {
			t.Errorf("%s=%q gives %q, want %q", c.name, c.value, got, c.want)
		}
	}
}
