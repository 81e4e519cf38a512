// Command wordnet derives wordnet.txt from the nouns of WordNet 3.0, as Debian's
// wordnet-base installs them. It keeps only the words whose sense is beyond doubt.
//
//	go run ./internal/wordnet /usr/share/wordnet wordnet.txt
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An anchor ties a broad word of broader.txt to a noun's sense, counted from 1.
type anchor struct {
	broad, noun string
	sense       int
}

// anchors are tried in order, so the narrower come first.
var anchors = []anchor{
	{"dogs", "dog", 1}, {"horses", "horse", 1}, {"cattle", "cattle", 1}, {"antelopes", "antelope", 1}, {"deer", "deer", 1},
	{"monkeys", "monkey", 1}, {"rodents", "rodent", 1}, {"whales", "whale", 2}, {"birds of prey", "bird_of_prey", 1},
	{"ducks", "duck", 1}, {"parrots", "parrot", 1}, {"birds", "bird", 1}, {"fish", "fish", 1}, {"insects", "insect", 1},
	{"dinosaurs", "dinosaur", 1}, {"snakes", "snake", 1}, {"lizards", "lizard", 1}, {"reptiles", "reptile", 1},
	{"amphibians", "amphibian", 3}, {"animals", "carnivore", 1}, {"animals", "ungulate", 1}, {"animals", "marsupial", 1},
	{"fruit", "edible_fruit", 1}, {"vegetables", "vegetable", 1}, {"flowers", "flower", 1}, {"flowers", "wildflower", 1},
	{"trees", "tree", 1}, {"mushrooms", "agaric", 2}, {"plants", "vascular_plant", 1},
	{"desserts", "dessert", 1}, {"desserts", "cake", 3}, {"bread", "bread", 1}, {"meat", "sausage", 1},
	{"food", "dish", 2}, {"food", "cheese", 1}, {"food", "pasta", 2}, {"drinks", "beverage", 1},
	{"cars", "car", 1}, {"trucks", "truck", 1}, {"ships", "ship", 1}, {"boats", "vessel", 2}, {"aircraft", "aircraft", 1},
	{"vehicles", "wheeled_vehicle", 1}, {"houses", "house", 1}, {"buildings", "building", 1}, {"bridges", "bridge", 1},
	{"chairs", "chair", 1}, {"furniture", "furniture", 1}, {"shoes", "footwear", 2}, {"hats", "headdress", 1},
	{"clothing", "garment", 1}, {"jewellery", "jewelry", 1}, {"instruments", "musical_instrument", 1},
	{"weapons", "weapon", 1}, {"tools", "hand_tool", 1}, {"kitchenware", "kitchen_utensil", 1},
	{"kitchenware", "tableware", 1}, {"textiles", "fabric", 1}, {"sports", "athletic_game", 1}, {"minerals", "mineral", 1},
}

// The numbers of WordNet's files of animals, foods, plants and substances. A plant
// and its wood, or a fish and its flesh, are no reason for doubt.
var kindred = map[string]bool{"05": true, "13": true, "20": true, "27": true}

// Short words are too often abbreviations, or words of another language.
var plainWord = regexp.MustCompile(`^[a-z]{5,14}$`)

type synset struct {
	file    string
	words   []string // as written: names have capitals
	parents []string
}

type wordNet struct {
	licence string
	synsets map[string]synset   // by offset
	senses  map[string][]string // each noun's offsets, the commonest first
	// inUse has the verbs and adjectives that WordNet's tagged texts use.
	inUse map[string]bool
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: wordnet WORDNET-FOLDER OUTPUT")
	}
	w, err := read(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[2], w.table(), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// read follows the formats in wndb(5WN).
func read(dir string) (*wordNet, error) {
	w := &wordNet{synsets: map[string]synset{}, senses: map[string][]string{}, inUse: map[string]bool{}}
	var failures []error
	each := func(name string, visit func(fields []string)) {
		data, err := os.ReadFile(filepath.Join(dir, name))
		failures = append(failures, err)
		for line := range strings.Lines(string(data)) {
			fields := strings.Fields(line)
			if !strings.HasPrefix(line, " ") {
				visit(fields)
			} else if name == "data.noun" {
				w.licence += strings.TrimSpace("# "+strings.Join(fields[1:], " ")) + "\n"
			}
		}
	}
	each("data.noun", w.addSynset)
	each("index.noun", func(fields []string) {
		count, _ := strconv.Atoi(fields[2])
		w.senses[fields[0]] = fields[len(fields)-count:]
	})
	for _, name := range []string{"index.verb", "index.adj"} {
		each(name, func(fields []string) {
			count, _ := strconv.Atoi(fields[2])
			if tagged := fields[len(fields)-count-1]; tagged != "0" {
				w.inUse[fields[0]] = true
			}
		})
	}
	return w, errors.Join(failures...)
}

func (w *wordNet) addSynset(fields []string) {
	s := synset{file: fields[1]}
	count, _ := strconv.ParseInt(fields[3], 16, 0)
	for i := range int(count) {
		s.words = append(s.words, fields[4+2*i])
	}
	for i := 0; fields[i] != "|"; i++ {
		if fields[i] == "@" {
			s.parents = append(s.parents, fields[i+1])
		}
	}
	w.synsets[fields[0]] = s
}

func (w *wordNet) isUnder(offset, top string) bool {
	return offset == top || slices.ContainsFunc(w.synsets[offset].parents, func(parent string) bool {
		return w.isUnder(parent, top)
	})
}

// broadWord returns the broad word for a noun's commonest sense, if no other
// sense is of another kind, and it is not also a name.
func (w *wordNet) broadWord(noun string) string {
	senses := w.senses[noun]
	first := w.synsets[senses[0]]
	for _, offset := range senses {
		s := w.synsets[offset]
		alike := s.file == first.file && len(senses) <= 2 || kindred[s.file] && kindred[first.file]
		bothLiving := s.file+first.file == "0520" || s.file+first.file == "2005"
		if !alike || bothLiving || !slices.Contains(s.words, noun) {
			return ""
		}
	}
	if !kindred[first.file] {
		senses = senses[:1]
	}
	for _, offset := range senses {
		for _, a := range anchors {
			if w.isUnder(offset, w.senses[a.noun][a.sense-1]) {
				return a.broad
			}
		}
	}
	return ""
}

func (w *wordNet) table() []byte {
	narrower := map[string][]string{}
	for noun := range w.senses {
		if plainWord.MatchString(noun) && !w.inUse[noun] {
			broad := w.broadWord(noun)
			narrower[broad] = append(narrower[broad], noun)
		}
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Generated by internal/wordnet from WordNet 3.0, in the format of broader.txt. DO NOT EDIT.\n#\n%s\n", w.licence)
	for _, a := range anchors {
		slices.Sort(narrower[a.broad])
		for words := range slices.Chunk(narrower[a.broad], 12) {
			fmt.Fprintf(&out, "%s: %s\n", a.broad, strings.Join(words, ", "))
		}
		delete(narrower, a.broad)
	}
	return out.Bytes()
}
