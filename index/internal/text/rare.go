package text

// IsRare reports a term that at most one item had when the vocabulary was collected.
func (v *Vocabulary) IsRare(term string) bool {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	e, _ := v.find(s.nameKey(term))
	return e.items <= 1
}
