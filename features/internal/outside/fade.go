package outside

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Levels of contrast, as the standard deviation of grey levels from 0 to 255.
const (
	blankContrast = 3  // one colour, with a codec's noise
	faintContrast = 16 // may be the start of a fade
)

const (
	// fadeSeconds is how far past a faint frame the search is close. Most fades are over by then.
	fadeSeconds = 6
	// candidates is how many frames one search compares.
	candidates = 12
	// blackLevel is above the black of video whose range is mislabelled.
	blackLevel = 24
)

// A tone sums up the grey levels of a frame.
type tone struct {
	mean float64
	// contrast leaves out the few darkest and brightest pixels, as a logo or a clock does not fade with the picture.
	contrast float64
	blank    bool // it has not even those
}

func toneOf(img image.Image) tone {
	const samplesAcross = 128
	bounds := img.Bounds()
	var levels []float64
	for y := bounds.Min.Y; y < bounds.Max.Y; y += 1 + bounds.Dy()/samplesAcross {
		for x := bounds.Min.X; x < bounds.Max.X; x += 1 + bounds.Dx()/samplesAcross {
			levels = append(levels, float64(color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y))
		}
	}
	slices.Sort(levels)
	few := len(levels) / 25
	mean, deviation := stat.PopMeanStdDev(levels, nil)
	return tone{mean: mean, contrast: stat.PopStdDev(levels[few:len(levels)-few], nil), blank: deviation < blankContrast}
}

// pastFades moves each faint keyframe on to where its scene can be seen. It then drops
// those that are still black, and blank ones at the start, unless there is nothing else.
func (v *Video) pastFades(ctx context.Context, stills []Still, side int) []Still {
	var kept []Still
	for i, still := range stills {
		end := v.duration
		if i+1 < len(stills) {
			end = stills[i+1].Time
		} else if end == 0 {
			end = still.Time + fadeSeconds
		}
		if toneOf(still.Image).contrast < faintContrast {
			still = v.clearer(ctx, still, end, side)
		}
		if t := toneOf(still.Image); !t.blank || t.mean > blackLevel && len(kept) > 0 {
			kept = append(kept, still)
		}
	}
	if len(kept) > 0 {
		return kept
	}
	coloured := slices.DeleteFunc(slices.Clone(stills), func(s Still) bool { return toneOf(s.Image).mean <= blackLevel })
	if len(coloured) > 0 {
		return coloured
	}
	return stills[:1]
}

// clearer returns the first frame before the end at which a fade is as good as over,
// or the faint one itself if its scene is simply dark or plain.
func (v *Video) clearer(ctx context.Context, faint Still, end float64, side int) Still {
	own := toneOf(faint.Image).contrast
	best := faint
	bestContrast := own
	near := min(end, faint.Time+fadeSeconds)
	for _, span := range [][2]float64{{faint.Time, near}, {near, end}} {
		if bestContrast >= faintContrast || span[1] <= span[0] {
			break
		}
		for _, candidate := range v.spread(ctx, span[0], span[1], side) {
			const clearlyBetter = 1.1
			contrast := toneOf(candidate.Image).contrast
			if contrast > clearlyBetter*bestContrast {
				best = candidate
				bestContrast = contrast
			}
		}
	}
	if bestContrast < max(2*own, blankContrast) {
		return faint
	}
	return best
}

// spread returns frames at even steps from start to before end, or none if they cannot be decoded.
func (v *Video) spread(ctx context.Context, start, end float64, side int) []Still {
	seconds := end - start
	var input []string
	if seconds > fadeSeconds {
		input = v.decodingOptions(seconds)
	}
	// Reading stops at the end, with room for the lead of a stream that has no index.
	readSeconds := seconds
	if v.unindexed {
		readSeconds += leadSeconds
	}
	input = append(input, "-t", fmt.Sprintf("%f", readSeconds))
	everyStep := fmt.Sprintf("isnan(prev_selected_t)+gte(t-prev_selected_t,%f)", seconds/candidates)
	stills, _ := v.framesFrom(ctx, start, input, side, everyStep, candidates)
	const oneFrame = 0.01
	return slices.DeleteFunc(stills, func(s Still) bool { return s.Time > end-oneFrame })
}
