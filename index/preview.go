package index

import (
	"context"
	"errors"

	"github.com/espalier/espalier/features"
	"github.com/espalier/espalier/internal/parallel"
)

const maxPreviewSide = 8192

func checkSide(side int) error {
	if side < 1 || side > maxPreviewSide {
		return errorf(ErrInvalid, "the size must be from 1 to 8,192")
	}
	return nil
}

// Preview returns a picture as an upright JPEG without metadata that fits a square
// of side pixels, whatever its format.
func (x *Index) Preview(ctx context.Context, id string, side int) ([]byte, error) {
	if err := checkSide(side); err != nil {
		return nil, err
	}
	return about(x, id, func(v *view, position int) ([]byte, error) {
		o, err := v.fileOf(position).open(ctx, v.reading())
		if err != nil {
			return nil, err
		}
		defer o.Close()
		it := v.item(position)
		in, err := inputOf(o, it.Kind)
		if err != nil {
			return nil, err
		}
		in.Orientation = v.record(position).Orientation
		return x.render(ctx, in, it.Frame, it.Time, side)
	})
}

func (x *Index) render(ctx context.Context, in features.Input, frame int, time float64, side int) ([]byte, error) {
	jpeg, err := x.decoder().Render(ctx, in, frame, time, side)
	if err != nil && ctx.Err() == nil {
		return nil, errorf(ErrUnreachable, "the original cannot be shown: %v", err)
	}
	return jpeg, err
}

// A previewJob is one picture on its way from an original to a preview.
type previewJob struct {
	file    *wantedFile
	frame   frame
	in      features.Input
	jpeg    []byte
	problem error
}

// Previews gives visit the Preview of each picture of a selection, one at a time and
// in no set order. Unlike a call of Preview for each, it does not unpack an archive
// again for every member. It passes over the originals that cannot be shown, and then
// returns an IncompleteError.
func (x *Index) Previews(ctx context.Context, s Selection, side int, visit func(id string, jpeg []byte) error) error {
	if err := checkSide(side); err != nil {
		return err
	}
	_, err := answer(x, func(v *view) (any, error) {
		positions, err := v.selected(ctx, s)
		if err != nil {
			return nil, err
		}
		files, err := v.filesOf(ctx, positions)
		if err != nil {
			return nil, err
		}
		return nil, v.previews(ctx, files, side, visit)
	})
	return err
}

func (v *view) previews(ctx context.Context, files []*wantedFile, side int, visit func(id string, jpeg []byte) error) error {
	g := &gathering{opts: v.reading()}
	read := func(ctx context.Context, emit func(previewJob) error) error {
		g.picture = func(i int, o Original) error {
			f := files[i]
			in, problem := inputOf(o, f.frames[0].kind)
			for _, frame := range f.frames {
				in.Orientation = frame.orientation
				if err := emit(previewJob{file: f, frame: frame, in: in, problem: problem}); err != nil {
					return err
				}
			}
			return nil
		}
		if err := g.run(ctx, files); !errors.As(err, new(*IncompleteError)) {
			return err
		}
		return nil // the others are still being rendered
	}
	render := func(ctx context.Context, job previewJob) (previewJob, error) {
		if job.problem == nil {
			job.jpeg, job.problem = v.x.render(ctx, job.in, job.frame.number, job.frame.time, side)
		}
		job.in = features.Input{}
		return job, ctx.Err()
	}
	var unshown []Skip
	var lastUnshown *wantedFile // a file's frames come together, and it is named once
	deliver := func(job previewJob) error {
		if job.problem == nil {
			return visit(job.frame.id, job.jpeg)
		}
		if job.file != lastUnshown {
			unshown = append(unshown, Skip{job.file.source, job.problem.Error()})
			lastUnshown = job.file
		}
		return nil
	}
	// Each job that waits holds an original, so few are let wait.
	window := 2 * parallel.Threads(0)
	if err := parallel.Ordered(ctx, 0, window, read, render, deliver); err != nil {
		return err
	}
	return incomplete(append(g.missing, unshown...), len(files))
}
