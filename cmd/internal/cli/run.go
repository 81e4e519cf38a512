// Package cli holds what the two binaries share: flags, progress bars,
// printing and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/index"
	"github.com/espalier/espalier/internal/version"
)

// ErrSkipped ends a --strict build that left files out.
var ErrSkipped = errors.New("some files were skipped; `espalier skipped` lists them")

type usageError struct{ error }

// Usagef returns an error for a command that was called wrongly.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// NewRoot returns a top command with the flags that every command takes.
func NewRoot(name, short, long string) *cobra.Command {
	root := &cobra.Command{
		Use: name, Short: short, Long: long, Version: version.String(),
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().Bool("json", false, "print one JSON value on standard output")
	root.PersistentFlags().String("index", "", "the index `folder` (default $ESPALIER_INDEX, else one in your data folder)")
	_ = root.MarkPersistentFlagDirname("index")
	return root
}

// Run executes a command line and returns its exit code: 0 done, 1 failed,
// 2 wrong usage, 3 files skipped under --strict.
func Run(ctx context.Context, root *cobra.Command, args []string) int {
	// Cobra's own errors have no type. They all come before a command starts.
	started := false
	onStart(root, func() { started = true })
	root.SetArgs(keepMinusWords(root, args))
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	stderr := root.ErrOrStderr()
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(stderr, "%s: stopped\n", root.Name())
		return 1
	}
	fmt.Fprintf(stderr, "%s: %s\n", root.Name(), escape(withoutCredentials(err.Error()), "\n\t"))
	switch {
	case errors.Is(err, syscall.ENOSPC):
		fmt.Fprintln(stderr, "The disk is full: free some space, and run the command again.")
	case !started || errors.As(err, new(usageError)) || errors.Is(err, index.ErrInvalid):
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return 2
	case errors.Is(err, ErrSkipped):
		return 3
	}
	return 1
}

func onStart(cmd *cobra.Command, started func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started()
			return run(cmd, args)
		}
	} else if cmd.HasParent() && cmd.Run == nil {
		// Cobra would take a mistyped subcommand as a plea for help, and succeed.
		cmd.Args = cobra.NoArgs
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, started)
	}
}

// TakesMinus is the annotation of a command whose arguments may be words such as -night.
const TakesMinus = "takes-minus"

// keepMinusWords puts a space before such words, so that they are not taken for short flags.
func keepMinusWords(root *cobra.Command, given []string) []string {
	args := append([]string{}, given...)
	cmd, _, _ := root.Find(args)
	if _, takes := cmd.Annotations[TakesMinus]; !takes {
		return args
	}
	for i := 0; i < len(args); i++ {
		if name, long := strings.CutPrefix(args[i], "--"); long {
			if flag := cmd.Flag(name); flag != nil && flag.NoOptDefVal == "" {
				i++ // its value
			}
		} else if strings.HasPrefix(args[i], "-") && args[i] != "-h" {
			args[i] = " " + args[i]
		}
	}
	return args
}
