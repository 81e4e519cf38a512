// Package junk tells words from generated strings such as C2oJ5 and DSC04417,
// with a linear L2-SVM over character 3-grams, as in section 2.1 of Zhao et al.
package junk

import _ "embed" // for the table

//go:generate go run ./gen -out table.bin

// Buckets is the number of weights. 3-grams are hashed into them.
const Buckets = 1 << 15

// Unit is the stored value of a weight of 1.
const Unit = 32

//go:embed table.bin
var table string

// Features appends the buckets of a word's 3-grams, with its two ends marked.
// Each is counted twice: as letters, and as a shape such as "Aa0", which is
// what shows that case and digits are mixed at random.
func Features(dst []int, word string) []int {
	var letters, shapes uint32 = '^', '^'
	for i := range len(word) + 1 {
		letter, shape := byte('$'), byte('$')
		if i < len(word) {
			switch letter, shape = word[i]|0x20, 'a'; {
			case word[i] <= '9':
				letter = word[i]
				shape = '0'
			case word[i] <= 'Z':
				shape = 'A'
			}
		}
		letters = (letters<<8 | uint32(letter)) & 0xffffff
		shapes = (shapes<<8 | uint32(shape)) & 0xffffff
		dst = append(dst, int(letters*0x9e3779b1>>17), int((shapes|1<<24)*0x9e3779b1>>17))
	}
	return dst
}

// Score is above zero for junk. The word must be ASCII letters and digits.
func Score(word string) float32 {
	sum := 0
	for _, bucket := range Features(make([]int, 0, 64), word) {
		sum += int(int8(table[bucket]))
	}
	return float32(sum) / Unit
}
