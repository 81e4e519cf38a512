package outside

import (
	"context"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier/espalier/features/internal/cicp"
	"github.com/espalier/espalier/features/internal/deep"
	"github.com/espalier/espalier/features/internal/heif"
)

// Every option and filter in this package means the same in FFmpeg 4.4 to 9, and needs no optional library.

// Playlists are not among these formats: they could name other files and hosts.
var safe = []string{
	"-hide_banner", "-protocol_whitelist", "file", "-format_whitelist",
	"mov,matroska,avi,mpeg,mpegts,mpegvideo,flv,asf,ogg,image2,gif,apng,webp_anim,jpegxl_anim," +
		"bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe,jpegxl_pipe,j2k_pipe,psd_pipe,ppm_pipe,pgm_pipe,pbm_pipe,exr_pipe",
}

var quiet = slices.Concat(safe, []string{"-nostdin", "-nostats", "-y", "-threads", "1"})

// maxFFmpegPixels bounds a picture, all of which FFmpeg holds in memory.
const maxFFmpegPixels = 1 << 28

// shrink returns filters that make pixels square and fit them in a square.
func shrink(side int) string {
	const square = "scale='min(%[1]d,iw*sar)':'min(%[1]d,iw*sar)/dar'"
	const fit = "scale='min(%[1]d,iw)':'min(%[1]d,ih)':force_original_aspect_ratio=decrease"
	return fmt.Sprintf(square+","+fit, side)
}

func ffmpegPicture(ctx context.Context, r Request) (Still, error) {
	args := slices.Concat(quiet, []string{"-max_pixels", fmt.Sprint(maxFFmpegPixels)})
	if r.Format != "jxl" { // which formats it turns, and by what, differs from version to version
		args = append(args, "-noautorotate")
	}
	args = append(args, "-i", r.Path, "-frames:v", "1")
	stored := r.HEIF.Size
	switch {
	case int64(stored.X)*int64(stored.Y) > maxFFmpegPixels:
		return Still{}, errors.New("it is too large for ffmpeg")
	case r.HEIF.Columns > 0:
		args = append(args, "-filter_complex", joinTiles(r.HEIF)+","+shrink(r.Side))
	case r.Format == "heic": // left to choose, it may take a depth map or a gain map
		args = append(args, "-map", fmt.Sprintf("0:i:%d", r.HEIF.Items[0]), "-vf", shrink(r.Side))
	default:
		args = append(args, "-vf", shrink(r.Side))
	}
	out := r.beside("ffmpeg.png")
	_, log, err := run(ctx, TimeLimit, "ffmpeg", append(args, out)...)
	if err != nil {
		return Still{}, err
	}
	if stored == (image.Point{}) {
		stored = sizeIn(log)
	}
	still, err := readStill("ffmpeg", out, stored)
	if err != nil {
		return Still{}, err
	}
	still.Upright = r.Format == "jxl"
	space := r.space()
	if r.Format == "jxl" {
		space = spaceInLog(log)
	}
	if r.Profile == nil || space.HDR() {
		space.ToSRGB(still.Image)
	} else {
		still.Profile = r.Profile
	}
	if r.mayLackBits() {
		deep.Stretch(still.Image)
	}
	return still, nil
}

// joinTiles returns filters that put a grid together. FFmpeg 7 and later give each tile as a stream.
func joinTiles(p heif.Picture) string {
	var graph strings.Builder
	for _, id := range p.Items {
		fmt.Fprintf(&graph, "[0:i:%d]", id)
	}
	if len(p.Items) > 1 {
		fmt.Fprintf(&graph, "xstack=inputs=%d:grid=%dx%d,", len(p.Items), p.Columns, len(p.Items)/p.Columns)
	}
	fmt.Fprintf(&graph, "crop=%d:%d:0:0", p.Size.X, p.Size.Y)
	return graph.String()
}

// FFmpeg's names for the code points that call for a conversion.
var (
	primariesByName = map[string]int{
		"bt2020": cicp.PrimariesBT2020, "smpte431": cicp.PrimariesDCIP3, "smpte432": cicp.PrimariesDisplayP3,
	}
	transferByName = map[string]int{"linear": cicp.TransferLinear, "smpte2084": cicp.TransferPQ, "arib-std-b67": cicp.TransferHLG}
)

// streamColours matches the matrix, primaries and transfer in a line such as
// "Video: jpegxl, rgb48le(pc, gbr/bt2020/smpte2084), 160x120".
var streamColours = regexp.MustCompile(`Video: .*[( ][\w-]+/([\w-]+)/([\w-]+)[,)]`)

func spaceInLog(log []byte) cicp.Space {
	names := streamColours.FindSubmatch(log)
	if names == nil {
		return cicp.Space{}
	}
	return cicp.Space{Primaries: primariesByName[string(names[1])], Transfer: transferByName[string(names[2])]}
}
