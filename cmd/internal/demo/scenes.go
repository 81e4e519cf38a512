package demo

import (
	"image/color"
	"math"
)

var ink, paper = color.RGBA{34, 28, 26, 255}, color.RGBA{250, 248, 240, 255}

func (c *canvas) leaves(count int) {
	for range count {
		c.oval(c.oneOf(0x2c6b35, 0x3f8a3c, 0x1c4a2c), c.between(0, width), c.between(0, height), c.between(40, 80),
			16, c.between(0, 3))
	}
}

func (c *canvas) cat() {
	c.sky(c.near(0x174028), c.near(0x2f5d2a))
	c.leaves(30)
	c.place(240, 190, 1)
	fur := c.oneOf(0xe0a040, 0xd88c30, 0xe8b860)
	c.oval(fur, 0, 170, 115, 130, 0)
	c.oval(fur, 0, 0, 100, 88, 0)
	for range 46 {
		angle := c.between(0, 2*math.Pi)
		far := c.between(0.68, 0.92)
		c.oval(ink, 100*far*math.Cos(angle), 88*far*math.Sin(angle), 6, 4, angle)
		c.oval(ink, c.between(-75, 75), c.between(100, 220), 8, 5, angle)
	}
	for _, side := range []float64{-1, 1} {
		c.oval(fur, 74*side, -72, 28, 30, 0)
		c.oval(ink, 76*side, -76, 14, 16, 0)
		c.oval(paper, 21*side, 40, 27, 21, 0)
		c.oval(color.RGBA{226, 232, 150, 255}, 38*side, -16, 17, 11, -0.25*side)
		c.oval(ink, 38*side, -16, 6, 9, 0)
	}
	c.shape(color.RGBA{130, 64, 56, 255}, -16, 16, 16, 16, 0, 36)
}

func (c *canvas) car() {
	c.sky(c.oneOf(0x9cc8e8, 0xf0c090), paper)
	c.hills(c.near(0x94a888), 170, 18, 70)
	c.box(c.near(0x55585e), 0, 215, width, 145)
	for x := c.between(-80, 0); x < width; x += 110 {
		c.box(paper, x, 325, 60, 6)
	}
	c.place(240, 245, 1)
	paint := c.oneOf(0xc42020, 0x1c5a38, 0x203c90, 0xd8d8d8, 0xe0b020)
	c.shape(paint, -160, 20, -156, -12, -110, -28, -78, -60, -8, -62, 36, -28, 130, -16, 166, 6, 162, 20)
	c.shape(color.RGBA{200, 226, 240, 255}, -94, -29, -72, -53, -12, -54, 18, -29)
	for _, x := range []float64{-98, 100} {
		c.oval(ink, x, 20, 28, 28, 0)
		c.oval(color.RGBA{200, 200, 204, 255}, x, 20, 14, 14, 0)
	}
}

func (c *canvas) boat() {
	c.sky(c.oneOf(0x68b0e8, 0xf09868), paper)
	c.oval(c.near(0xfff0b0), c.between(40, 440), c.between(50, 130), 30, 30, 0)
	c.hills(c.near(0x2878b8), 230, 3, 14)
	c.hills(c.near(0x185898), 305, 5, 18)
	c.place(240, 262, 1)
	c.shape(paper, -4, -170, -4, -16, -84, -16)
	c.shape(c.oneOf(0xe04030, 0xf8f0e0, 0xf0c030), 4, -150, 70, -16, 4, -16)
	c.shape(c.oneOf(0x703820, 0x202840), -94, -8, 94, -8, 64, 22, -70, 22)
}

func (c *canvas) peaks() {
	c.sky(c.oneOf(0x3868b8, 0x8868b0), c.near(0xf0e0e0))
	for range 5 {
		x, top := c.between(0, width), c.between(50, 170)
		c.shape(c.near(0x667088), x, top, x+260, top+320, x-260, top+320)
		c.shape(paper, x, top, x+57, top+70, x+20, top+56, x, top+78, x-24, top+55, x-57, top+70)
	}
	c.hills(c.near(0x284838), 325, 14, 60)
}

func (c *canvas) flower() {
	c.sky(c.near(0x70b050), c.near(0x286830))
	c.leaves(10)
	c.place(240, 175, 1.1)
	petal := c.oneOf(0xf070a0, 0xf8f8f0, 0xe03838, 0xa060d8, 0xf8c828)
	count := 8 + c.IntN(9)
	for i := range count {
		angle := 2 * math.Pi * float64(i) / float64(count)
		c.oval(petal, 66*math.Cos(angle), 66*math.Sin(angle), 54, 170/float64(count), angle)
	}
	c.oval(c.near(0xe8a818), 0, 0, 29, 29, 0)
}

func (c *canvas) skyline() {
	c.sky(c.near(0x101430), c.oneOf(0x583868, 0x284078, 0xa05048))
	c.oval(paper, c.between(40, 440), c.between(35, 80), 19, 19, 0)
	for x := 0.0; x < width; x += 54 {
		top := c.between(90, 260)
		c.box(c.near(0x181820), x, top, 50, height)
		for window := range 48 {
			if c.IntN(3) == 0 {
				c.box(c.near(0xf8d870), x+7+float64(window%3)*14, top+10+float64(window/3)*17, 8, 9)
			}
		}
	}
}

func (c *canvas) balloon() {
	c.sky(c.near(0x78c0f0), c.near(0xe8f0f0))
	for range 5 {
		c.oval(paper, c.between(0, width), c.between(30, 260), c.between(40, 80), 15, 0)
	}
	c.hills(c.near(0x90b858), 335, 8, 80)
	c.place(240, 135, 1)
	stripes := [2]color.RGBA{c.oneOf(0xe03830, 0x2858c0, 0x8038a8, 0xe87820), c.oneOf(0xf8d838, 0xf8f8f0)}
	c.shape(stripes[0], -62, 50, 62, 50, 14, 108, -14, 108)
	for i := range 4 {
		c.oval(stripes[i%2], 0, 0, 78-float64(i)*21, 82, 0)
	}
	c.box(c.near(0x805028), -13, 116, 26, 20)
}

func (c *canvas) fish() {
	c.sky(c.near(0x28b0c0), c.near(0x104880))
	c.hills(c.near(0xc8b080), 335, 10, 50)
	scales := c.oneOf(0xf88020, 0xf8d830, 0xf06888)
	for range 2 + c.IntN(4) {
		c.place(c.between(90, 390), c.between(60, 280), 0.9)
		c.shape(scales, -30, 0, -74, -26, -74, 26)
		c.oval(scales, 0, 0, 48, 29, 0)
		c.oval(paper, -4, 0, 7, 28, 0)
		c.oval(ink, 28, -6, 4, 4, 0)
	}
}
