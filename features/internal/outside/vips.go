package outside

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"os"
	"regexp"
	"strconv"

	"github.com/espalier/espalier/features/internal/cicp"
	"github.com/espalier/espalier/features/internal/deep"
	"github.com/espalier/espalier/features/internal/icc"
	"github.com/espalier/espalier/internal/tiffdir"
)

const oneThread = "--vips-concurrency=1"

// A vipsHeader is what vips says of a picture before it decodes it.
type vipsHeader struct {
	size       image.Point
	deep       bool // its samples are grey or RGB, and not bytes
	float      bool
	cmyk       bool
	hasProfile bool
}

var (
	vipsDeep    = regexp.MustCompile(`\dx\d+ (char|u?short|u?int|float|double), \d+ bands?, (b-w|grey16|s?rgb|rgb16|scrgb|multiband),`)
	vipsFloat   = regexp.MustCompile(`\dx\d+ (float|double),`)
	vipsCMYK    = regexp.MustCompile(`\d bands, cmyk,`)
	vipsProfile = regexp.MustCompile(`(?m)^(.*: )?icc-profile-data: \d+ bytes`)
)

func readVipsHeader(ctx context.Context, path string) vipsHeader {
	report, _, _ := run(ctx, TimeLimit, "vipsheader", "-a", path)
	summary, _, _ := bytes.Cut(report, []byte("\n"))
	return vipsHeader{
		size: sizeIn(summary), deep: vipsDeep.Match(summary), float: vipsFloat.Match(summary),
		cmyk: vipsCMYK.Match(summary), hasProfile: vipsProfile.Match(report),
	}
}

func vipsPicture(ctx context.Context, r Request) (Still, error) {
	path := r.Path
	if r.Page > 0 {
		path += fmt.Sprintf("[page=%d]", r.Page)
	}
	header := readVipsHeader(ctx, path)
	fit := "--size=down"
	if r.Format == "svg" { // has no pixels of its own
		fit = "--size=both"
	} else if err := r.Admit(header.size); err != nil {
		return Still{}, err
	}
	if header.deep && header.hasProfile && r.Profile == nil {
		encoded, _, _ := run(ctx, TimeLimit, "vipsheader", "-f", "icc-profile-data", path)
		r.Profile, _ = base64.StdEncoding.DecodeString(string(bytes.TrimSpace(encoded)))
	}
	if header.deep && (header.float || r.mayLackBits()) {
		return vipsDeepPicture(ctx, r, path, header.size)
	}

	out := r.beside("vips.png")
	args := []string{"thumbnail", path, out + "[compression=0,strip]", strconv.Itoa(r.Side), fit, oneThread}
	if r.Format != "jxl" {
		args = append(args, "--no-rotate")
	}
	space := r.space()
	// Given no profile to start from, vips 8.14 darkens a picture on its way to sRGB.
	if header.hasProfile && !space.HDR() || header.cmyk {
		args = append(args, "--export-profile=srgb")
		space = cicp.Space{}
	} else if header.hasProfile { // the thumbnail operation would follow it unasked
		args = []string{"resize", path, out + "[compression=0,strip]", scaleTo(r.Side, header.size), oneThread}
	}
	if _, _, err := run(ctx, TimeLimit, "vips", args...); err != nil {
		return Still{}, err
	}
	still, err := readStill("vips", out, header.size)
	if err != nil {
		return Still{}, err
	}
	space.ToSRGB(still.Image)
	still.Upright = r.isHEIF() || r.Format == "jxl"
	return still, nil
}

// space returns the code points that a file gives, in its container or in a profile for HDR.
func (r Request) space() cicp.Space {
	if space := icc.HDR(r.Profile); space.HDR() {
		return space
	}
	return r.HEIF.Space
}

func scaleTo(side int, size image.Point) string {
	return strconv.FormatFloat(min(1, float64(side)/float64(max(size.X, size.Y))), 'f', -1, 64)
}

// vipsDeepPicture keeps the samples' depth, which the thumbnail operation cuts to 8 bits.
func vipsDeepPicture(ctx context.Context, r Request, path string, size image.Point) (Still, error) {
	out := r.beside("vips.tif")
	// A sharper kernel would overshoot the range that the samples have.
	if _, _, err := run(ctx, TimeLimit, "vips", "resize", path, out+"[strip]", scaleTo(r.Side, size), "--kernel=linear", oneThread); err != nil {
		return Still{}, err
	}
	data, err := os.ReadFile(out)
	if err != nil {
		return Still{}, errors.New("vips made no picture of it")
	}
	pages, err := tiffdir.Pages(data)
	if err != nil {
		return Still{}, err
	}
	samples := deep.OpenTIFF(data, pages[0])
	if samples == nil {
		return Still{}, errors.New("its samples are of an unknown kind")
	}
	img, _, err := samples.Decode(ctx, r.Side)
	return Still{Image: img, Size: size, Profile: r.Profile, Upright: r.Format == "jxl"}, err
}
