// Package outside decodes through other programs what Go cannot: vips, ffmpeg,
// and macOS's sips. Pictures are copied to a folder of their own first, so that
// no file name is read as an option and an SVG cannot reach its neighbours.
package outside

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// TimeLimit is how long a program may take over one picture.
const TimeLimit = 2 * time.Minute

// Found lists the programs that are on PATH, in order of preference.
func Found() []string {
	return slices.DeleteFunc([]string{"vips", "sips", "ffmpeg"}, func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}

// A Still is a picture as a program rendered it.
type Still struct {
	Image image.Image
	// Size is that of the original.
	Size image.Point
	// Upright is set if the program has applied the EXIF orientation.
	Upright bool
	Time    float64 // in a video
}

func run(ctx context.Context, limit time.Duration, program string, args ...string) (stdout, stderr []byte, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(limited, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &log, time.Second
	detach(cmd)
	switch err = cmd.Run(); {
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("%s took more than %s: %w", program, limit, os.ErrDeadlineExceeded)
	case errors.As(err, new(*os.PathError)): // it could not be started
		err = fmt.Errorf("%s: %w", program, err)
	case err != nil:
		lines := strings.Split(strings.TrimSpace(log.String()), "\n")
		err = fmt.Errorf("%s: %.200s", program, scratchName.ReplaceAllString(lines[len(lines)-1], "the file"))
	}
	return out.Bytes(), log.Bytes(), err
}

var (
	scratchName = regexp.MustCompile(`\S*espalier-decode-[^\s:]*`)
	dimensions  = regexp.MustCompile(`\s(\d{1,9})x(\d{1,9})[\s,]`)
)

func sizeIn(report []byte) (size image.Point) {
	if m := dimensions.FindSubmatch(report); m != nil {
		size.X, _ = strconv.Atoi(string(m[1]))
		size.Y, _ = strconv.Atoi(string(m[2]))
	}
	return size
}

// Stage writes data to a file in a new folder.
func Stage(data []byte, format string) (path string, remove func(), err error) {
	dir, err := os.MkdirTemp("", "espalier-decode-")
	if err != nil {
		return "", nil, err
	}
	path = filepath.Join(dir, "in."+format)
	remove = func() { _ = os.RemoveAll(dir) }
	if err = os.WriteFile(path, data, 0o600); err != nil {
		remove()
	}
	return path, remove, err
}

// Picture renders one page of a staged file to fit a square of side pixels.
// Admit sees the original's size before the work, where the program tells it.
func Picture(ctx context.Context, program, path string, page, side int, admit func(image.Point) error) (s Still, err error) {
	out := filepath.Join(filepath.Dir(path), "out.png")
	box := strconv.Itoa(side)
	var log []byte
	switch {
	case program == "vips":
		fit := "--size=down"
		if page > 0 {
			path += fmt.Sprintf("[page=%d]", page)
		}
		log, _, _ = run(ctx, TimeLimit, "vipsheader", path)
		if filepath.Ext(path) == ".svg" { // has no pixels of its own
			fit = "--size=both"
		} else if err := admit(sizeIn(log)); err != nil {
			return s, err
		}
		_, _, err = run(ctx, TimeLimit, program, "thumbnail", path, out+"[compression=0,strip]", box, fit, "--export-profile=srgb",
			"--vips-concurrency=1")
		s.Upright = true
	case page > 0:
		err = errors.New(program + " reads only the first page")
	case program == "sips":
		log, _, _ = run(ctx, TimeLimit, program, "-g", "pixelWidth", "-g", "pixelHeight", path)
		log = regexp.MustCompile(`\s+pixelHeight: `).ReplaceAll(log, []byte("x"))
		_, _, err = run(ctx, TimeLimit, program, "-s", "format", "png", "-Z", box, path, "--out", out)
	default:
		_, log, err = run(ctx, TimeLimit, program, slices.Concat(quiet, []string{
			"-max_pixels", "268435456", "-i", path, "-frames:v", "1", "-vf", shrink(side), out,
		})...)
	}
	if err != nil {
		return s, err
	}
	data, err := os.ReadFile(out)
	if err != nil {
		return s, fmt.Errorf("%s made no picture of it", program)
	}
	s.Image, err = png.Decode(bytes.NewReader(data))
	if err == nil {
		s.Size = turnedLike(sizeIn(log), s.Image)
	}
	return s, err
}

// turnedLike gives a size the orientation of the picture that was rendered.
func turnedLike(size image.Point, img image.Image) image.Point {
	got := img.Bounds().Size()
	if size.X == 0 || size.Y == 0 {
		return got
	}
	if (size.X-size.Y)*(got.X-got.Y) < 0 {
		return image.Pt(size.Y, size.X)
	}
	return size
}
