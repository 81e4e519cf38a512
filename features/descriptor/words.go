package descriptor

var hueNames = [hues]string{
	"red", "orange", "yellow", "green", "green", "green", "turquoise", "blue", "blue", "purple", "purple", "pink",
}

var greyNames = [greys]string{"black", "grey", "grey", "grey", "grey", "white"}

// Colours returns the share of the picture that each everyday colour name covers.
func (d *Descriptor) Colours() map[string]float32 {
	shares := map[string]float32{}
	for i, root := range d[atColour:atCentre] {
		if root == 0 {
			continue
		}
		hue, value, saturation := i%hues, i/hues%3, i/hues/3
		name := hueNames[hue]
		switch {
		case i >= hues*9:
			name = greyNames[i-hues*9]
		case value == 0 && saturation == 0:
			name = "black"
		case hue <= 2 && saturation == 0, hue == 1 && saturation == 1 && value == 2:
			name = "beige"
		case hue == 1 && value < 2, hue == 0 && value == 0:
			name = "brown"
		case hue == 2 && value < 2:
			name = "olive"
		}
		shares[name] += float32(root) * float32(root) / (255 * 255)
	}
	return shares
}
