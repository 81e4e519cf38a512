package descriptor

import "image"

// colourTones is the number of tones that have a hue: three saturations of three values.
const colourTones = 9

// A colourLine holds the bins of each pixel of a line.
type colourLine struct {
	tone [side]int32 // 3 times the saturation plus the value, or colourTones plus a grey
	// A hue is shared between its two nearest bins. These mean nothing for a grey.
	first  [side]int32
	second [side]int32
	share  [side]float32 // of the second
}

// columnTints sums two colour differences down each column of a band of lines.
type columnTints [2][side]int32

// colourOfLine bins a line, writes its brightness to grey, and adds to the sums of its columns.
// It is the plain twin of the assembly, which must give the same bits.
func colourOfLine(out *colourLine, pixels *[4 * side]byte, grey, shades *[side]float32, tints *columnTints) {
	for x := range side {
		r := int32(pixels[4*x])
		g := int32(pixels[4*x+1])
		b := int32(pixels[4*x+2])
		grey[x] = float32(77*r+150*g+29*b) / 256
		shades[x] += grey[x]
		tints[0][x] += r - g
		tints[1][x] += (r+g)/2 - b

		high := max(r, g, b)
		chroma := high - min(r, g, b)
		if chroma < 10+high/16 {
			out.tone[x] = colourTones + high*greys/256
			continue
		}
		var hue float32
		switch high {
		case g:
			hue = float32(b-r)/float32(chroma) + 2
		case b:
			hue = float32(r-g)/float32(chroma) + 4
		default:
			hue = float32(g-b)/float32(chroma) + 6
		}
		bin := int32(hue * hues / 6)
		out.share[x] = hue*hues/6 - float32(bin)
		out.first[x] = bin % hues
		out.second[x] = (bin + 1) % hues
		saturation := min(2, int32(float32(chroma)*3.5/float32(high)))
		out.tone[x] = saturation*3 + high*3/256
	}
}

// colourBins is padded to powers of two, so that a mask can stand in for a check of bounds.
type colourBins struct {
	whole   [16][16]float32   // by tone and hue
	regions [2][2][16]float32 // the middle and the rim, by pale or not, and by hue
	greys   [2][16]int32      // the middle and the rim, by tone
}

// add takes the pixels from left to right, on which the rounding depends.
func (c *colourBins) add(line *colourLine, rim *[side]byte) {
	for x := range side {
		tone := line.tone[x] & 15
		region := rim[x] & 1
		if tone >= colourTones {
			c.greys[region][tone]++
			continue
		}
		first := line.first[x] & 15
		second := line.second[x] & 15
		share := line.share[x]
		whole := &c.whole[tone]
		whole[first] = whole[first] + 1 - share
		whole[second] += share
		saturated := 0
		if tone >= 3 {
			saturated = 1
		}
		part := &c.regions[region][saturated]
		part[first] = part[first] + 1 - share
		part[second] += share
	}
}

func (c *colourBins) store(sums *[Size]float32) {
	for tone := range colourTones {
		copy(sums[atColour+tone*hues:], c.whole[tone][:hues])
	}
	for region := range c.regions {
		part := sums[atCentre+coarse*region:]
		copy(part, c.regions[region][0][:hues])
		copy(part[hues:], c.regions[region][1][:hues])
		for grey, count := range c.greys[region][colourTones:][:greys] {
			sums[atColour+colourTones*hues+grey] += float32(count)
			part[2*hues+grey/2] += float32(count)
		}
	}
}

func measureColour(sums *[Size]float32, grey *[side][side]float32, img *image.NRGBA) {
	var line colourLine
	var bins colourBins
	// The sums of shades and tints are exact, so their order is free.
	var shades [8][side]float32
	var tints [3]columnTints
	for y := range side {
		pixels := (*[4 * side]byte)(img.Pix[y*img.Stride:])
		fastColourOfLine(&line, pixels, &grey[y], &shades[y/8], &tints[y*3/side])
		bins.add(&line, &rim[y])
	}
	bins.store(sums)
	for x := range side {
		for band := range shades {
			sums[atShade+band*8+x/8] += shades[band][x]
		}
		for band := range tints {
			cell := atTint + 2*(band*3+x*3/side)
			sums[cell] += float32(tints[band][0][x])
			sums[cell+1] += float32(tints[band][1][x])
		}
	}
}
