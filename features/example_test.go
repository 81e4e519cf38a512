package features_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"

	"github.com/espalier/espalier/features"
)

func ExampleDecoder_Decode() {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 640, 480)))
	err := features.NewDecoder(features.Options{}).Decode(context.Background(), features.Input{Data: file.Bytes()},
		func(p features.Picture) error {
			fmt.Println(p.Format, p.Width, p.Height)
			return nil
		})
	if err != nil {
		panic(err)
	}
	// Output: png 640 480
}
