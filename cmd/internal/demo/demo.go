// Package demo draws a small captioned collection, for someone with no pictures at hand.
package demo

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/disintegration/imaging"
)

// LeafSize gives the collection two levels.
const LeafSize = 16

// Suggestions starts with the ambiguous word: a jaguar is a cat or a car.
var Suggestions = []string{"jaguar", "boat", "night"}

const perSubject = 36

// A subject is one kind of picture, and the words that its captions are made of.
type subject struct {
	draw                 func(c *canvas)
	tags                 string
	things, deeds, spots string // alternatives, separated by |
}

var subjects = []subject{
	{
		(*canvas).cat, "big cat; wildlife", "Spotted jaguar|Young jaguar|Wild jaguar", "stalking prey|resting|hunting",
		"in the rainforest|by the Amazon|under the jungle canopy",
	},
	{
		(*canvas).car, "sports car; motoring", "Jaguar coupe|Classic Jaguar|Jaguar roadster",
		"at full speed|on a test drive|with its engine running", "on the motorway|at the race track|on a coast road",
	},
	{
		(*canvas).boat, "boat; sea", "Sailing boat|Small yacht|Dinghy", "under full sail|in a fresh wind|at anchor",
		"in the bay|off the harbour|on open water",
	},
	{
		(*canvas).peaks, "mountains; snow", "Snowy peaks|High summits|A rocky ridge", "at dawn|after a storm|in clear air",
		"above the valley|seen from the pass|near the glacier",
	},
	{
		(*canvas).flower, "flower; garden", "Daisy|Dahlia|Cosmos", "in full bloom|with open petals|in the sun",
		"in the garden|in a meadow|by the hedge",
	},
	{
		(*canvas).skyline, "city; night", "Skyline|Office towers|Rooftops", "with lit windows|under the moon|at midnight",
		"downtown|across the river|in the old town",
	},
	{
		(*canvas).balloon, "balloon; sky", "Hot-air balloon|Striped balloon", "rising|drifting|coming down",
		"over the fields|among the clouds|at the festival",
	},
	{
		(*canvas).fish, "fish; underwater", "Tropical fish|A shoal|Reef fish", "feeding|swimming past|hiding",
		"on the coral reef|in the lagoon|in the aquarium",
	},
}

// Draw writes the pictures into dir, unless they are there, and returns the path of their table.
func Draw(dir string) (string, error) {
	table := filepath.Join(dir, "captions.csv")
	if _, err := os.Stat(table); err == nil {
		return table, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	rng := rand.New(rand.NewPCG(1, 1))
	rows := [][]string{{"path", "title", "caption", "tags", "date"}}
	pick := func(list string) string {
		words := strings.Split(list, "|")
		return words[rng.IntN(len(words))]
	}
	for i := range perSubject * len(subjects) {
		s := subjects[i%len(subjects)]
		c := newCanvas(rng)
		name := fmt.Sprintf("IMG_%04d.jpg", i+1)
		s.draw(c)
		if err := imaging.Save(c.image, filepath.Join(dir, name), imaging.JPEGQuality(90)); err != nil {
			return "", err
		}
		thing := pick(s.things)
		rows = append(rows, []string{
			name, thing, thing + " " + pick(s.deeds) + " " + pick(s.spots), s.tags,
			fmt.Sprintf("%d-%02d-%02d", 2012+rng.IntN(13), 1+rng.IntN(12), 1+rng.IntN(28)),
		})
	}
	file, err := os.Create(table + ".part")
	if err != nil {
		return "", err
	}
	if err := errors.Join(csv.NewWriter(file).WriteAll(rows), file.Close()); err != nil {
		return "", err
	}
	return table, os.Rename(file.Name(), table)
}
