package model

import (
	"slices"
	"strings"
)

// families gives everyday names to runs of ImageNet's thousand classes, since
// people search for "horse" and "dog", not "sorrel" and "Lhasa". Each pair of
// numbers is a first and a last class.
var families = []struct {
	name string
	runs []int
}{
	{"fish", []int{0, 6, 389, 397}}, {"bird", []int{7, 24, 80, 100, 127, 146}}, {"frog", []int{30, 32}}, {"turtle", []int{33, 37}},
	{"lizard", []int{38, 48}}, {"dinosaur", []int{51, 51}}, {"snake", []int{52, 68}}, {"spider", []int{72, 77}},
	{"elephant", []int{101, 101, 385, 386}}, {"crab", []int{118, 121}}, {"whale", []int{147, 148}}, {"dog", []int{151, 268}},
	{"wolf", []int{269, 272}}, {"fox", []int{277, 280}}, {"cat", []int{281, 285}}, {"bear", []int{294, 297}},
	{"insect", []int{300, 320}}, {"butterfly", []int{321, 326}}, {"rabbit", []int{330, 332}}, {"horse", []int{339, 339, 603, 603}},
	{"pig", []int{341, 343}}, {"cattle", []int{345, 347}}, {"sheep", []int{348, 349}}, {"antelope", []int{351, 353}},
	{"monkey", []int{365, 382}},
	{"bus", []int{654, 654, 779, 779, 874, 874}}, {"train", []int{466, 466, 547, 547, 565, 565, 705, 705, 820, 820}},
	{"car", []int{436, 436, 468, 468, 511, 511, 609, 609, 627, 627, 656, 656, 661, 661, 751, 751, 817, 817}},
	{"truck", []int{555, 555, 569, 569, 675, 675, 717, 717, 864, 864, 867, 867}}, {"aircraft", []int{404, 405, 895, 895, 908, 908}},
	{
		"boat", []int{
			472, 472, 484, 484, 510, 510, 554, 554, 576, 576, 625, 625, 628, 628, 724, 724, 780, 780, 814, 814, 871, 871, 914, 914,
		},
	},
	{"bicycle", []int{444, 444, 671, 671}}, {"bridge", []int{821, 821, 839, 839, 888, 888}},
	{
		"building", []int{
			425, 425, 442, 442, 483, 483, 497, 497, 538, 538, 663, 663, 668, 668, 698, 698, 832, 832, 873, 873, 884, 884,
		},
	},
	{"food", []int{923, 965}}, {"fruit", []int{948, 957}}, {"mountain", []int{970, 970, 979, 980}}, {"beach", []int{977, 978}},
	{"flower", []int{738, 738, 984, 986}}, {"mushroom", []int{991, 997}},
}

// confident is the probability at which a class, or a family, becomes a tag.
const confident = 0.25

// classTags names what a classifier is confident of.
func classTags(classes []string, logits []float32) (tags []string) {
	if len(logits) != len(classes) {
		return nil
	}
	order, shares := ranked(logits, 1)
	for _, family := range families {
		share := 0.0
		for run := range slices.Chunk(family.runs, 2) {
			for i := run[0]; i <= run[1] && len(classes) == 1000 && strings.HasPrefix(classes[0], "tench"); i++ {
				share += shares[i]
			}
		}
		if share >= confident {
			tags = append(tags, family.name)
		}
	}
	for _, i := range order[:2] {
		name, _, _ := strings.Cut(classes[i], ",")
		if shares[i] >= 1.5*confident && !slices.Contains(tags, name) && !strings.HasPrefix(name, "LABEL_") {
			tags = append(tags, name)
		}
	}
	return tags
}
