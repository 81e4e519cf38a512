package descriptor_test

import (
	"fmt"
	"image/color"

	"github.com/disintegration/imaging"

	"github.com/espalier/espalier/features/descriptor"
)

func ExampleOf() {
	look, _ := descriptor.Of(imaging.New(64, 64, color.NRGBA{20, 20, 220, 255}))
	fmt.Println(look.Colours())
	// Output: map[blue:1]
}
