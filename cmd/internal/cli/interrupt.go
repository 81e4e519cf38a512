package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// How long a command has to stop by itself after Ctrl-C. One that serves others
// first lets the requests under way finish.
const (
	grace       = 3 * time.Second
	serverGrace = 8 * time.Second
)

// Serves is the annotation of a command that works for others until it is stopped.
const Serves = "serves"

// Main runs a binary. The first Ctrl-C stops it cleanly, the second at once.
func Main(root *cobra.Command) {
	args := os.Args[1:]
	patience := grace
	cmd, _, _ := root.Find(args)
	if _, serves := cmd.Annotations[Serves]; serves {
		patience = serverGrace
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		// No context ends a read of a terminal, a pipe or a share that is down.
		// Leaving is safe at any moment, as an index survives a kill.
		time.Sleep(patience)
		fmt.Fprintf(os.Stderr, "%s: stopped\n", root.Name())
		os.Exit(1)
	})
	os.Exit(Run(ctx, root, args))
}
