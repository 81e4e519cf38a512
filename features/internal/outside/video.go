package outside

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Playlists are not among these formats: they could name other files and hosts.
var safe = []string{
	"-hide_banner", "-protocol_whitelist", "file", "-format_whitelist",
	"mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,image2,gif,apng,bmp_pipe,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe,jpegxl_pipe,j2k_pipe,psd_pipe,ppm_pipe,pgm_pipe,pbm_pipe,exr_pipe",
}

var quiet = slices.Concat(safe, []string{"-nostdin", "-nostats", "-y", "-threads", "1"})

func shrink(side int) string {
	return fmt.Sprintf("scale='min(%d,iw*sar)':'min(%[1]d,iw*sar)/dar',scale='min(%[1]d,iw)':'min(%[1]d,ih)':force_original_aspect_ratio=decrease", side)
}

// A Video is what ffprobe says of a file.
type Video struct {
	path     string
	size     image.Point
	duration float64
	// Tags has the container's metadata, under lower-case names.
	Tags map[string]string
}

// Probe opens the video at an absolute path.
func Probe(ctx context.Context, path string) (*Video, error) {
	out, _, err := run(ctx, TimeLimit, "ffprobe", slices.Concat(safe, []string{
		"-of", "json", "-show_format", "-show_streams", "-select_streams", "V", "file:" + path,
	})...)
	if err != nil {
		return nil, err
	}
	var report struct {
		Streams []struct{ Width, Height int }
		Format  struct {
			Duration string
			Tags     map[string]string
		}
	}
	if json.Unmarshal(out, &report) != nil || len(report.Streams) == 0 {
		return nil, errors.New("it holds no video")
	}
	v := &Video{path: path, size: image.Pt(report.Streams[0].Width, report.Streams[0].Height), Tags: map[string]string{}}
	v.duration, _ = strconv.ParseFloat(report.Format.Duration, 64)
	for name, value := range report.Format.Tags {
		v.Tags[strings.ToLower(name)] = value
	}
	return v, nil
}

var frameTime = regexp.MustCompile(`showinfo.* pts_time:(\S+)`)

// Keyframes returns the first frame and those at which the scene changes: at
// most limit, spaced so that they can reach the end.
func (v *Video) Keyframes(ctx context.Context, side, limit int) ([]Still, error) {
	var input []string
	if v.duration*float64(v.size.X*v.size.Y) > 30*1920*1080 {
		input = []string{"-skip_frame", "nokey"} // encoders put a key frame at each cut
	}
	pick := fmt.Sprintf("select='isnan(prev_selected_t)+gt(scene,0.3)*gte(t-prev_selected_t,%f)',showinfo",
		max(0.5, v.duration/float64(limit+1)))
	return v.frames(ctx, input, shrink(side)+",format=rgb24,"+pick, limit)
}

// Frame returns the picture at a time, in seconds.
func (v *Video) Frame(ctx context.Context, side int, at float64) ([]Still, error) {
	return v.frames(ctx, []string{"-ss", fmt.Sprintf("%f", max(0, at-0.001))}, shrink(side), 1)
}

func (v *Video) frames(ctx context.Context, input []string, filters string, limit int) ([]Still, error) {
	out, log, err := run(ctx, TimeLimit+time.Duration(min(v.duration, 3600))*time.Second, "ffmpeg",
		slices.Concat(quiet, input, []string{
			"-i", "file:" + v.path, "-map", "0:V:0", "-vf", filters, "-vsync", "vfr", "-frames:v", strconv.Itoa(limit),
			"-c:v", "png", "-f", "image2pipe", "-",
		})...)
	times := frameTime.FindAllSubmatch(log, -1)
	var stills []Still
	for stream := bytes.NewReader(out); ctx.Err() == nil; {
		img, err := png.Decode(stream)
		if err != nil {
			break
		}
		s := Still{Image: img, Size: turnedLike(v.size, img), Upright: true}
		if len(stills) < len(times) {
			s.Time, _ = strconv.ParseFloat(string(times[len(stills)][1]), 64)
		}
		stills = append(stills, s)
	}
	if len(stills) == 0 {
		return nil, errors.Join(errors.New("no frame could be decoded"), err)
	}
	return stills, ctx.Err()
}
