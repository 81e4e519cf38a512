package model_test

import (
	"fmt"

	"github.com/espalier/espalier/features/model"
)

func ExampleList() {
	fmt.Println(model.List("")[0].Name, model.List("")[0].Repository)
	// Output: default Xenova/clip-vit-base-patch32
}
