package outside

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/features/internal/cicp"
)

// A Video is what ffprobe says of a file.
type Video struct {
	path     string
	size     image.Point // in square pixels
	space    cicp.Space
	duration float64 // 0 if the file does not say
	// unindexed is set for MPEG's transport and program streams.
	unindexed bool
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
		Streams []struct {
			Width, Height int
			PixelShape    string `json:"sample_aspect_ratio"`
			Primaries     string `json:"color_primaries"`
			Transfer      string `json:"color_transfer"`
		}
		Format struct {
			Name     string `json:"format_name"`
			Duration string
			Tags     map[string]string
		}
	}
	if json.Unmarshal(out, &report) != nil || len(report.Streams) == 0 {
		return nil, errors.New("it holds no video")
	}
	stream := report.Streams[0]
	v := &Video{path: path, size: image.Pt(stream.Width, stream.Height), Tags: map[string]string{}}
	v.space = cicp.Space{Primaries: primariesByName[stream.Primaries], Transfer: transferByName[stream.Transfer]}
	var wide, high float64
	if _, err := fmt.Sscanf(stream.PixelShape, "%f:%f", &wide, &high); err == nil && wide > 0 && high > 0 {
		v.size.X = max(1, int(math.Round(float64(stream.Width)*wide/high)))
	}
	v.unindexed = strings.HasPrefix(report.Format.Name, "mpeg")
	v.duration, _ = strconv.ParseFloat(report.Format.Duration, 64)
	for name, value := range report.Format.Tags {
		name = strings.ToLower(name)
		v.Tags[name] = oneValue(name, value)
	}
	return v, nil
}

// singleValued matches the names of tags whose values hold no semicolon.
var singleValued = regexp.MustCompile(`(creation_time|date|location|location-\w+|iso6709|make|model)$`)

// oneValue undoes what FFmpeg 9 does to a tag that a file has twice: it joins
// the values with a semicolon, where earlier versions keep the last.
func oneValue(name, value string) string {
	if singleValued.MatchString(name) {
		return value[strings.LastIndex(value, ";")+1:]
	}
	if half := value[:len(value)/2]; value == half+";"+half {
		return half
	}
	return value
}

// decodingOptions has FFmpeg pass over all but the key frames, if so many seconds are
// too many to decode whole. Encoders put a key frame at each cut.
func (v *Video) decodingOptions(seconds float64) []string {
	const affordable = 30 * 1920 * 1080 // half a minute of HD
	if seconds*float64(v.size.X)*float64(v.size.Y) > affordable {
		return []string{"-skip_frame", "nokey"}
	}
	return nil
}

// Keyframes returns a frame from the start and one from each change of scene: at
// most limit, spaced so that they can reach the end. None is the blank of a fade.
func (v *Video) Keyframes(ctx context.Context, side, limit int) ([]Still, error) {
	gap := max(0.5, v.duration/float64(limit+1))
	pick := fmt.Sprintf("select='isnan(prev_selected_t)+gt(scene,0.3)*gte(t-prev_selected_t,%f)'", gap)
	stills, err := v.frames(ctx, v.decodingOptions(v.duration), v.toRGB(side)+","+pick, limit)
	if err != nil {
		return nil, err
	}
	return v.pastFades(ctx, stills, side), ctx.Err()
}

// Frame returns the picture at a time, in seconds.
func (v *Video) Frame(ctx context.Context, side int, at float64) ([]Still, error) {
	const slack = 0.01 // times are logged with six digits
	return v.framesFrom(ctx, max(0, at-slack), nil, side, "1", 1)
}

// leadSeconds is how early a seek aims in a stream with no index. It lands between
// key frames there, and decoding starts only at the next.
const leadSeconds = 12

// framesFrom returns the frames from a time on for which a condition of the select filter holds.
func (v *Video) framesFrom(ctx context.Context, start float64, input []string, side int, condition string, limit int) ([]Still, error) {
	seek := start
	if v.unindexed {
		seek = max(0, start-leadSeconds)
	}
	if seek > 0 {
		input = slices.Concat(input, []string{"-ss", fmt.Sprintf("%f", seek)})
	}
	pick := fmt.Sprintf("select='gte(t,%f)*(%s)'", start-seek, condition)
	stills, err := v.frames(ctx, input, pick+","+v.toRGB(side), limit)
	for i := range stills {
		stills[i].Time += seek
	}
	return stills, err
}

func (v *Video) toRGB(side int) string { return shrink(side) + ",format=rgb24" }

var frameTime = regexp.MustCompile(`showinfo.* pts_time:(\S+)`)

func (v *Video) frames(ctx context.Context, input []string, filters string, limit int) ([]Still, error) {
	// Numbered afresh at the rate of the output, frames are neither repeated nor dropped.
	// The option for that has one name up to FFmpeg 5.0, and only another in FFmpeg 9.
	filters += ",showinfo,settb=1,setpts=N"
	timeLimit := TimeLimit + time.Duration(min(v.duration, 3600))*time.Second
	out, log, err := run(ctx, timeLimit, "ffmpeg", slices.Concat(quiet, input, []string{
		"-i", "file:" + v.path, "-map", "0:V:0", "-vf", filters, "-r", "1", "-frames:v", strconv.Itoa(limit),
		"-c:v", "png", "-f", "image2pipe", "-",
	})...)
	var stills []Still
	stream := bytes.NewReader(out)
	for _, logged := range frameTime.FindAllSubmatch(log, limit) {
		img, err := png.Decode(stream)
		if err != nil || ctx.Err() != nil {
			break
		}
		v.space.ToSRGB(img)
		s := Still{Image: img, Size: turnedLike(v.size, img), Upright: true}
		s.Time, _ = strconv.ParseFloat(string(logged[1]), 64)
		stills = append(stills, s)
	}
	if len(stills) == 0 {
		return nil, errors.Join(errors.New("no frame could be decoded"), err)
	}
	return stills, ctx.Err()
}
