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
	"strconv"
	"strings"
	"time"

	"github.com/espalier/espalier/features/internal/heif"
)

// TimeLimit is how long a program may take over one picture.
const TimeLimit = 2 * time.Minute

// A Still is a picture as a program rendered it, in sRGB unless it has a Profile.
type Still struct {
	Image image.Image
	// Size is that of the original, turned as Image is.
	Size image.Point
	// Upright is set if the program has turned it as its container says. No program applies EXIF's orientation.
	Upright bool
	// Profile is an ICC profile that has yet to be applied.
	Profile []byte
	Time    float64 // in a video
}

func run(ctx context.Context, limit time.Duration, program string, args ...string) (stdout, stderr []byte, err error) {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var out, log bytes.Buffer
	cmd := exec.CommandContext(limited, program, args...)
	cmd.Stdout = &out
	cmd.Stderr = &log
	cmd.WaitDelay = time.Second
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

// A Request asks for one page of a staged file, to fit a square of Side pixels.
type Request struct {
	Path, Format string
	Page, Side   int
	// Profile is the file's ICC profile, where Go can find it.
	Profile []byte
	// HEIF describes a HEIC or AVIF file.
	HEIF heif.Picture
	// Admit sees the original's size before the work, where the program tells it.
	Admit func(image.Point) error
}

func (r Request) isHEIF() bool { return r.Format == "heic" || r.Format == "avif" }

// mayLackBits reports a format whose 16-bit samples may hold a sensor's 12 as they are.
// The newer formats say how many bits they use, and come from the programs at full range.
func (r Request) mayLackBits() bool { return !r.isHEIF() && r.Format != "jxl" }

// beside names a scratch file in the staged file's folder.
func (r Request) beside(name string) string { return filepath.Join(filepath.Dir(r.Path), name) }

// Picture has a program render a picture.
func Picture(ctx context.Context, program string, r Request) (Still, error) {
	switch {
	case program == "vips":
		return vipsPicture(ctx, r)
	case r.Page > 0:
		return Still{}, errors.New(program + " reads only the first page")
	case program == "sips":
		return sipsPicture(ctx, r)
	}
	return ffmpegPicture(ctx, r)
}

var sipsHeight = regexp.MustCompile(`\s+pixelHeight: `)

func sipsPicture(ctx context.Context, r Request) (Still, error) {
	out := r.beside("sips.png")
	report, _, _ := run(ctx, TimeLimit, "sips", "-g", "pixelWidth", "-g", "pixelHeight", r.Path)
	if _, _, err := run(ctx, TimeLimit, "sips", "-s", "format", "png", "-Z", strconv.Itoa(r.Side), r.Path, "--out", out); err != nil {
		return Still{}, err
	}
	return readStill("sips", out, sizeIn(sipsHeight.ReplaceAll(report, []byte("x"))))
}

// readStill opens the PNG that a program made of an original of the given size.
func readStill(program, path string, original image.Point) (Still, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Still{}, fmt.Errorf("%s made no picture of it", program)
	}
	img, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return Still{}, err
	}
	return Still{Image: img, Size: turnedLike(original, img)}, nil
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
