// Command gen trains the table of package junk, and prints its accuracy on words
// that it held out. Words come from Debian's wamerican, wfrench, wngerman,
// witalian and wspanish; junk is drawn with a fixed seed.
package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"

	"github.com/espalier/espalier/features/concept/internal/junk"
)

type example struct {
	features []int
	sign     float64 // 1 for junk
}

var rng = rand.New(rand.NewPCG(1, 2))

func main() {
	out := flag.String("out", "table.bin", "the file to write")
	flag.Parse()
	var words [2][]string // for training, and held out
	plain := regexp.MustCompile(`^[A-Za-z]{3,}$`)
	for _, list := range []string{"american-english", "american-english", "french", "ngerman", "italian", "spanish"} {
		data, err := os.ReadFile("/usr/share/dict/" + list)
		if err != nil {
			log.Fatal(err)
		}
		all := strings.Fields(string(data))
		for range 60000 {
			if word := all[rng.IntN(len(all))]; plain.MatchString(word) {
				part := crc32.ChecksumIEEE([]byte(strings.ToLower(word))) % 10 / 9
				words[part] = append(words[part], word)
			}
		}
	}
	table := make([]byte, junk.Buckets)
	for i, w := range train(examples(words[0])) {
		table[i] = byte(int8(min(127, max(-127, math.Round(w*junk.Unit)))))
	}
	right, heldOut := 0, examples(words[1])
	for _, e := range heldOut {
		sum := 0
		for _, f := range e.features {
			sum += int(int8(table[f]))
		}
		if sum > 0 == (e.sign > 0) {
			right++
		}
	}
	fmt.Printf("%.1f%% right on %d held-out strings, half of them junk\n", 100*float64(right)/float64(len(heldOut)), len(heldOut))
	if err := os.WriteFile(*out, table, 0o666); err != nil {
		log.Fatal(err)
	}
}

func examples(words []string) (all []example) {
	for _, word := range words {
		all = append(all, example{junk.Features(nil, dress(word, words)), -1}, example{junk.Features(nil, generated()), 1})
	}
	return all
}

// dress writes a word as file names do.
func dress(word string, others []string) string {
	title := func(w string) string { return strings.ToUpper(w[:1]) + w[1:] }
	switch rng.IntN(12) {
	case 0, 1, 2:
		word = title(word)
	case 3:
		word = strings.ToUpper(word)
	case 4:
		word = title(word) + title(others[rng.IntN(len(others))])
	case 5:
		word += title(others[rng.IntN(len(others))])
	}
	switch rng.IntN(16) {
	case 0:
		return word + fmt.Sprint(1900+rng.IntN(130))
	case 1:
		return word + draw("0123456789", 1+rng.IntN(3))
	case 2:
		return fmt.Sprint(1900+rng.IntN(130)) + word
	}
	return word
}

func draw(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(out)
}

func generated() string {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	cameras := strings.Fields("DSC DSCN DSCF IMG IMGP CIMG PICT P PB PXL MVI VID GOPR DJI SAM HPIM MG img dsc")
	alphabets := []string{
		digits + lower + upper, digits + lower + upper, digits + "abcdef", digits + "ABCDEF", digits + lower,
		digits + upper, lower + upper, lower,
	}
	if rng.IntN(6) == 0 {
		return cameras[rng.IntN(len(cameras))] + draw(digits, 4+rng.IntN(4))
	}
	return draw(alphabets[rng.IntN(len(alphabets))], 4+rng.IntN(4)+rng.IntN(2)*rng.IntN(16))
}

// train minimises |w|^2/2 + C * sum max(0, 1 - y w.x)^2 by dual coordinate
// descent, which is what LIBLINEAR does for an L2-SVM.
func train(all []example) []float64 {
	const c = 0.05
	w := make([]float64, junk.Buckets)
	alpha := make([]float64, len(all))
	for range 20 {
		for _, i := range rng.Perm(len(all)) {
			e, dot, squared := all[i], 0.0, 0.0
			for _, f := range e.features {
				dot += w[f]
				for _, g := range e.features {
					if f == g {
						squared++
					}
				}
			}
			step := max(-alpha[i], -(e.sign*dot-1+alpha[i]/(2*c))/(squared+1/(2*c)))
			alpha[i] += step
			for _, f := range e.features {
				w[f] += step * e.sign
			}
		}
	}
	return w
}
