package source

import "net/url"

// unescaped reads a path as part of a URL, which is how web exports and labelling tools
// write it: x%20y.jpg for "x y.jpg". It returns any other path as it is.
func unescaped(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// eitherSpelling matches a row by its path as written or, if no file has that, unescaped.
func (j *joiner) eitherSpelling(t *table, row int, find func(name string) match) match {
	name := t.name(row)
	m := find(name)
	if plain := unescaped(name); m == missing && plain != name && !j.isHere(t.src.Locate(name)) {
		return find(plain)
	}
	return m
}
