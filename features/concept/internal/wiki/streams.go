package wiki

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"io"

	"github.com/espalier/espalier/internal/parallel"
)

const (
	// A job is whole streams, of about jobBytes together. One longer than lookAhead
	// ends the sharing out.
	jobBytes, lookAhead = 128 << 10, 4 << 20
	// maxUnpacked is a hundred pages of the greatest size, which is what a stream holds.
	maxUnpacked = 256 << 20
)

// unpackStreams writes out a bzip2 file. A multistream dump is many small files end
// to end, which are unpacked on every core. (The library that also does so within one
// stream would add 40 ms to the start of every command.)
func unpackStreams(ctx context.Context, out io.Writer, in *bufio.Reader, threads int) error {
	err := parallel.Ordered(ctx, threads, 2*parallel.Threads(threads),
		func(_ context.Context, emit func([]byte) error) error {
			for {
				window, _ := in.Peek(lookAhead) // the last reading meets any error again
				end := nextStream(window, jobBytes)
				if end < 0 {
					return nil
				}
				if err := emit(bytes.Clone(window[:end])); err != nil {
					return err
				}
				_, _ = in.Discard(end)
			}
		},
		func(_ context.Context, streams []byte) ([]byte, error) {
			text, err := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(streams)), maxUnpacked))
			if len(text) == maxUnpacked {
				return nil, errors.New("one of its streams unpacks to more than 256 MiB")
			}
			return text, err
		},
		func(text []byte) error {
			_, err := out.Write(text)
			return err
		})
	if err == nil {
		_, err = io.Copy(out, bzip2.NewReader(in))
	}
	return err
}

// nextStream returns where the first stream after from starts, or -1. A stream
// opens with "BZh", a digit, and the mark of its first block.
func nextStream(data []byte, from int) int {
	for from+4 < len(data) {
		at := bytes.Index(data[from+4:], []byte("1AY&SY"))
		if at < 0 {
			break
		}
		if bytes.HasPrefix(data[from+at:], []byte("BZh")) {
			return from + at
		}
		from += at + 1
	}
	return -1
}
