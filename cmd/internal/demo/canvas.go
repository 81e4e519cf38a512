package demo

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"

	"golang.org/x/image/vector"
)

const width, height = 480, 360

// A canvas draws shapes round a movable origin, at a scale.
type canvas struct {
	*rand.Rand
	image       *image.RGBA
	path        vector.Rasterizer
	x, y, scale float64
}

func newCanvas(rng *rand.Rand) *canvas {
	return &canvas{Rand: rng, image: image.NewRGBA(image.Rect(0, 0, width, height)), scale: 1}
}

func (c *canvas) between(low, high float64) float64 { return low + (high-low)*c.Float64() }

// near returns a colour a little off 0xRRGGBB.
func (c *canvas) near(hex int) color.RGBA {
	shift := func(channel int) uint8 { return uint8(min(255, max(0, channel&255+c.IntN(33)-16))) }
	return color.RGBA{shift(hex >> 16), shift(hex >> 8), shift(hex), 255}
}

func (c *canvas) oneOf(hexes ...int) color.RGBA { return c.near(hexes[c.IntN(len(hexes))]) }

// sky fills the picture from one colour down to another.
func (c *canvas) sky(top, bottom color.RGBA) {
	for y := range height {
		mix := func(a, b uint8) uint8 { return uint8((int(a)*(height-y) + int(b)*y) / height) }
		line := color.RGBA{mix(top.R, bottom.R), mix(top.G, bottom.G), mix(top.B, bottom.B), 255}
		draw.Draw(c.image, image.Rect(0, y, width, y+1), image.NewUniform(line), image.Point{}, draw.Src)
	}
}

// place moves the origin to near a point, and picks a size for what is drawn there.
func (c *canvas) place(x, y, scale float64) {
	c.x, c.y, c.scale = x+c.between(-60, 60), y+c.between(-20, 20), scale*c.between(0.8, 1.2)
}

// shape fills the polygon of some x, y pairs.
func (c *canvas) shape(fill color.Color, points ...float64) {
	var box image.Rectangle
	for i := 0; i < len(points); i += 2 {
		points[i], points[i+1] = c.x+c.scale*points[i], c.y+c.scale*points[i+1]
		box = box.Union(image.Rect(int(points[i])-1, int(points[i+1])-1, int(points[i])+2, int(points[i+1])+2))
	}
	box = box.Intersect(c.image.Rect)
	if box.Empty() {
		return
	}
	c.path.Reset(box.Dx(), box.Dy())
	for i := 0; i < len(points); i += 2 {
		if x, y := float32(points[i])-float32(box.Min.X), float32(points[i+1])-float32(box.Min.Y); i == 0 {
			c.path.MoveTo(x, y)
		} else {
			c.path.LineTo(x, y)
		}
	}
	c.path.ClosePath()
	c.path.Draw(c.image, box, image.NewUniform(fill), image.Point{})
}

func (c *canvas) box(fill color.Color, x, y, w, h float64) {
	c.shape(fill, x, y, x+w, y, x+w, y+h, x, y+h)
}

func (c *canvas) oval(fill color.Color, x, y, rx, ry, turn float64) {
	var points []float64
	for i := range 40 {
		u := rx * math.Cos(float64(i)*math.Pi/20)
		v := ry * math.Sin(float64(i)*math.Pi/20)
		points = append(points, x+u*math.Cos(turn)-v*math.Sin(turn), y+u*math.Sin(turn)+v*math.Cos(turn))
	}
	c.shape(fill, points...)
}

// hills fills all below a rolling line.
func (c *canvas) hills(fill color.Color, level, swell, length float64) {
	points := []float64{width, height, 0, height}
	phase := c.between(0, 7)
	for x := 0.0; x <= width; x += 8 {
		points = append(points, x, level+swell*math.Sin(phase+x/length))
	}
	c.shape(fill, points...)
}
