package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"syncd/internal/cli"
)

// summary is the output as JSON.
type summary struct {
	Counts map[string]int `json:"counts"`
	Items  []item         `json:"items"`
}

func (o *options) report(out *cli.Printer, items []item) error {
	counts := map[string]int{}
	for _, state := range allStates {
		counts[state] = 0
	}
	shown := []item{}
	for _, it := range items {
		counts[it.State]++
		if o.all || it.State != ready {
			shown = append(shown, it)
		}
	}
	if o.output.Value == cli.Text {
		printTable(out, shown)
		printStages(out, shown)
		out.Printf("%s\n", describeCounts(counts, usualStates))
	} else if err := out.JSON(summary{Counts: counts, Items: shown}); err != nil {
		return err
	}
	if counts[ready] < len(items) {
		return cli.ErrFindings
	}
	return nil
}

var colours = map[string]cli.Colour{ready: cli.Green, failing: cli.Red, restartFailed: cli.Red}

func printTable(out *cli.Printer, items []item) {
	if len(items) == 0 {
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	// The heading's colour code is as long as the others, which keeps the columns in line.
	_, _ = fmt.Fprintf(table, "NAMESPACE\tNAME\t%s\tSINCE\tWHY\n", out.Paint("01", "STATE"))
	for _, it := range items {
		_, _ = fmt.Fprintf(table, "%s\t%s/%s\t%s\t%s\t%s\n",
			cmp.Or(it.Namespace, "-"), it.Kind, it.Name, out.Paint(cmp.Or(colours[it.State], cli.Yellow), it.State), age(it.Since, time.Now()), cli.Line(it.Why))
	}
	_ = table.Flush()
}

func printStages(out *cli.Printer, items []item) {
	for _, it := range items {
		for _, s := range it.Stages {
			out.Printf("%s/%s, %s: %s\n", it.Kind, it.Name, cli.Line(s.Name), cmp.Or(describeCounts(s.Counts, nil), "no namespace"))
		}
	}
}

func age(t, now time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return duration.HumanDuration(max(now.Sub(t), 0))
}

// usualStates are always counted in the last line, and the others only if there are any.
var (
	usualStates = []string{ready, failing, stale, pending}
	allStates   = slices.Concat(usualStates, []string{suspended, rolledBack, waiting, restarting, restartFailed})
)

// describeCounts gives "3 ready, 1 rolled back". It names the states in always even if they have no object.
func describeCounts(counts map[string]int, always []string) string {
	words := strings.NewReplacer(rolledBack, "rolled back", restartFailed, "failed to restart")
	var parts []string
	for _, state := range allStates {
		if counts[state] > 0 || slices.Contains(always, state) {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], strings.ToLower(words.Replace(state))))
		}
	}
	return strings.Join(parts, ", ")
}
