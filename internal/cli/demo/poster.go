package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// drawPoster returns a PNG of the sun over hills of tea.
func drawPoster() []byte {
	const width, height, sky, sun, farthestHill = 600, 800, 0, 1, 2
	palette := color.Palette{
		color.RGBA{0xf7, 0xf1, 0xe1, 0xff},
		color.RGBA{0xd9, 0x5b, 0x3c, 0xff},
		color.RGBA{0xc5, 0xd8, 0xb4, 0xff},
		color.RGBA{0x93, 0xba, 0x8c, 0xff},
		color.RGBA{0x5c, 0x94, 0x6c, 0xff},
		color.RGBA{0x2f, 0x66, 0x4f, 0xff},
	}
	poster := image.NewPaletted(image.Rect(0, 0, width, height), palette)
	for i := range poster.Pix {
		x, y := float64(i%width), float64(i/width)
		poster.Pix[i] = sky
		if math.Hypot(x-410, y-220) < 85 {
			poster.Pix[i] = sun
		}
		for hill := uint8(farthestHill); int(hill) < len(palette); hill++ {
			if n := float64(hill); y > 200+95*n+45*math.Sin(x/(70+15*n)+2*n) {
				poster.Pix[i] = hill
			}
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, poster) // Writing to a buffer cannot fail.
	return file.Bytes()
}
