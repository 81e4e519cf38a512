// Espalier turns a collection of pictures into a balanced, labelled tree to
// browse and search. Each command has a file of its own.
package main

import (
	"github.com/spf13/cobra"

	"github.com/espalier/espalier/cmd/internal/cli"
)

var commands []func() *cobra.Command

func register(command func() *cobra.Command) { commands = append(commands, command) }

func newRootCommand() *cobra.Command {
	root := cli.NewRoot("espalier", "Browse and search any number of pictures",
		`Espalier turns a collection of pictures into a balanced, labelled tree that you
browse level by level, search, and regroup by what the results show.`)
	root.Example = `  espalier browse ~/Pictures   # index a folder and open it
  espalier demo                # no pictures at hand
  espalier search "red panda"`
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

func main() { cli.Main(newRootCommand()) }
