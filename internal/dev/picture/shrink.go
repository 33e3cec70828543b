package main

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"maps"
	"slices"
)

// shrink writes a PNG again in 256 of its colours, which is enough for a page of flat fills and text.
func shrink(w io.Writer, shot []byte) error {
	full, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return err
	}
	bounds := full.Bounds()
	counts := map[uint32]int{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			r, g, b, _ := full.At(x, y).RGBA()
			counts[r>>8<<16|g>>8<<8|b>>8]++
		}
	}
	commonest := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })

	// After the fills, a colour must differ from those chosen, or greys would crowd out the rare hues.
	const fills, hueBits = 32, 0xf0f0f0
	var palette color.Palette
	chosen := map[uint32]bool{}
	for i, rgb := range commonest {
		if len(palette) < 256 && (i < fills || !chosen[rgb&hueBits]) {
			chosen[rgb&hueBits] = true
			palette = append(palette, color.RGBA{R: byte(rgb >> 16 & 0xff), G: byte(rgb >> 8 & 0xff), B: byte(rgb & 0xff), A: 0xff})
		}
	}
	small := image.NewPaletted(bounds, palette)
	draw.Draw(small, bounds, full, image.Point{}, draw.Src)
	return (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(w, small)
}
