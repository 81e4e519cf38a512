package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
)

// JSON reports whether the command was given --json.
func JSON(cmd *cobra.Command) bool {
	on, _ := cmd.Flags().GetBool("json")
	return on
}

// Print writes a command's result: value under --json, and otherwise whatever
// text writes, with its tabs aligned as columns.
func Print(cmd *cobra.Command, value any, text func(w io.Writer)) error {
	if JSON(cmd) {
		enc := json.NewEncoder(cmd.OutOrStdout())
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		return enc.Encode(value)
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	text(w)
	return w.Flush()
}

// Notef writes a line for people on standard error.
func Notef(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), escape(withoutCredentials(fmt.Sprintf(format, args...)), "\n"))
}

// userInURL matches the name and password of an address.
var userInURL = regexp.MustCompile(`://[^/\s]+@`)

// withoutCredentials makes a message safe for a log.
func withoutCredentials(message string) string { return userInURL.ReplaceAllString(message, "://***@") }

// Text makes users' text safe for one line of a terminal.
func Text(s string) string { return escape(s, "") }

// escape spells out control characters, except those in keep.
func escape(s, keep string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Count returns "1 picture" or "1,200 pictures".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
