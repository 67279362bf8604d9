package rollback

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"syncd/internal/cli"
	"syncd/internal/sync/target"
)

// listing is the history of one ExternalSecret.
type listing struct {
	Namespace string     `json:"namespace"`
	Name      string     `json:"name"`
	Revisions []revision `json:"revisions"`
	Error     string     `json:"error,omitempty"`
}

// revision is what is printed of a target.Revision. It does not embed that, so that the fingerprint
// of the values cannot reach the output.
type revision struct {
	Number     int       `json:"number"`
	At         time.Time `json:"at,omitzero"`
	ReplacedAt time.Time `json:"replacedAt,omitzero"`
	target.Change
	Restores int  `json:"restores,omitempty"`
	Current  bool `json:"current,omitempty"`
	Edited   bool `json:"edited,omitempty"`
	Rejected bool `json:"rejected,omitempty"`
}

// HistoryCommand returns syncd history.
func HistoryCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:     "history [KIND/]NAME...",
		Short:   "List when and why the content of an ExternalSecret has changed",
		Long:    "List the contents that the annotation syncd/history has kept, and the present one. It prints no value.",
		Example: "  syncd history -n shop database",
		RunE:    o.history,
	}
	o.output = cli.OutputFlag(cmd, cli.Text, cli.JSON)
	o.selection.Register(cmd, kinds...)
	return cmd
}

func (o *options) history(cmd *cobra.Command, names []string) error {
	cluster, objects, err := o.selection.Choose(cmd.Context(), names)
	if err != nil {
		return err
	}
	byObject := cli.Map(objects, func(object cli.Object) (listings []listing) {
		for _, p := range readPasts(cmd.Context(), cluster, object) {
			listings = append(listings, p.listing())
		}
		return listings
	})
	listings := slices.Concat(byObject...)

	out := cli.NewPrinter(cmd.OutOrStdout())
	if o.output.Value == cli.Text {
		for _, l := range listings {
			l.print(out)
		}
	} else if err := out.JSON(map[string][]listing{"items": listings}); err != nil {
		return err
	}
	if slices.ContainsFunc(listings, func(l listing) bool { return l.Error != "" }) {
		return cli.ErrFindings
	}
	return nil
}

func (p past) listing() listing {
	l := listing{Namespace: p.object.Namespace, Name: p.object.Name, Revisions: []revision{}}
	if p.err == nil {
		p.err = p.noHistory()
	}
	if p.err != nil {
		l.Error = p.err.Error()
		return l
	}
	for _, entry := range p.entries {
		l.Revisions = append(l.Revisions, revision{
			Number: entry.Number, At: entry.At, ReplacedAt: entry.ReplacedAt, Change: entry.Change, Restores: entry.Restores, Edited: entry.Edited,
		})
	}
	if p.live != nil {
		stored := cmp.Or(p.current, &target.Revision{})
		present := revision{At: stored.At, Change: stored.Change, Restores: stored.Restores, Current: true}
		present.Number, _ = p.entries.Numbers(p.current, true)
		// In a Secret that is merged into, the edit may be of somebody else's keys.
		present.Edited = p.live.Managed() && !p.live.HashMatches() && !target.Merges(p.es)
		// A crash can leave an entry for the content that is still there.
		l.Revisions = slices.DeleteFunc(l.Revisions, func(r revision) bool { return r.Number == present.Number })
		l.Revisions = append(l.Revisions, present)
	}
	markRejected(l.Revisions)
	return l
}

// markRejected marks what was synced between a rollback and the revision that it has restored.
func markRejected(revisions []revision) {
	for i, rollback := range revisions {
		for j, earlier := range revisions[:i] {
			if rollback.Restores != 0 && earlier.Number > rollback.Restores && earlier.Restores == 0 {
				revisions[j].Rejected = true
			}
		}
	}
}

func (l listing) print(out *cli.Printer) {
	out.Printf("%s\n", out.Paint(cli.Bold, strings.TrimPrefix(l.Namespace+"/"+l.Name, "/")))
	if len(l.Revisions) == 0 {
		out.Printf("  %s\n", cli.Line(cmp.Or(l.Error, "it has written nothing yet")))
		return
	}
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "REVISION\tWRITTEN\tCAUSE\tKEYS\tREMOTE VERSIONS\tNOTE")
	for _, r := range l.Revisions {
		written, keys := "-", "-"
		if !r.At.IsZero() {
			written = r.At.UTC().Format(time.RFC3339)
			keys = r.Keys()
		}
		_, _ = fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", r.Number, written, cell(r.Cause), cell(keys), cell(r.Versions.String()), cell(r.note()))
	}
	_ = table.Flush()
}

func cell(text string) string { return cli.Line(cmp.Or(text, "-")) }

func (r revision) note() string {
	var notes []string
	if r.Current {
		notes = append(notes, "current")
	}
	if r.Restores != 0 {
		notes = append(notes, fmt.Sprintf("restores %d", r.Restores))
	}
	if r.Edited {
		notes = append(notes, "edited by hand")
	}
	if r.Rejected {
		notes = append(notes, "rejected")
	}
	return strings.Join(notes, ", ")
}
