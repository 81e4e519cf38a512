package main

import (
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
	"github.com/espalier/espalier/index"
)

func init() { register(newBrowseCommand) }

// browseFlags are those of building, of serving and one more.
type browseFlags struct {
	build  cli.BuildFlags
	serve  serveFlags
	noOpen bool
}

func (f *browseFlags) add(cmd *cobra.Command) {
	f.build.Add(cmd)
	f.serve.add(cmd)
	cmd.Flags().BoolVar(&f.noOpen, "no-open", false, "print the address without opening a browser")
}

func newBrowseCommand() *cobra.Command {
	var flags browseFlags
	cmd := &cobra.Command{
		Use:   "browse [SOURCE...]",
		Short: "Build or update an index, serve it and open the browser",
		Example: `  espalier browse ~/Pictures
  espalier browse ~/Pictures --model default --watch
  espalier browse scans catalogue.csv`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			opts, err := flags.build.Options(cmd)
			if err != nil {
				return err
			}
			dir, err := cli.IndexDir(cmd, sources)
			if err != nil {
				return err
			}
			return flags.browse(cmd, dir, sources, opts)
		},
	}
	flags.add(cmd)
	return cmd
}

// quickBuild is how long the browser waits for a build. A mistake shows within
// it, and a longer build shows its progress in the page.
const quickBuild = 1500 * time.Millisecond

func (f *browseFlags) browse(cmd *cobra.Command, dir string, sources []string, opts index.BuildOptions) error {
	return f.serve.run(cmd, dir, true, func(s *server) error {
		announce := sync.OnceFunc(func() { s.announce(cmd, !f.noOpen) })
		early := time.AfterFunc(quickBuild, announce)
		report, err := cli.Build(cmd, dir, sources, opts)
		early.Stop()
		if errors.Is(err, index.ErrLocked) {
			cli.Notef(cmd, "%v. Showing that build meanwhile.", err)
		} else if err != nil {
			return err
		} else if cli.Summarise(cmd.ErrOrStderr(), report); f.build.Strict && report.Skipped > 0 {
			return cli.ErrSkipped
		}
		announce()
		debug.FreeOSMemory()
		return f.serve.keepCurrent(cmd, s, dir, opts)
	})
}
