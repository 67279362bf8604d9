package uses

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"syncd/internal/cli"
)

// report is the output as JSON.
type report struct {
	Key   string  `json:"key"`
	Items []*user `json:"items"`
	// Complete says that everything could be read.
	Complete bool `json:"complete"`
	// Revocable is only known under --wait.
	Revocable *bool `json:"revocable,omitempty"`
}

func (o *options) print(out *cli.Printer, found report, scope string) error {
	if o.output.Value == cli.JSON {
		found.Items = append([]*user{}, found.Items...)
		return out.JSON(found)
	}
	if len(found.Items) > 0 {
		printTable(out, found.Items)
	}
	for _, u := range found.Items {
		if u.Obstacle != "" {
			out.Printf("%s: %s\n", u.object, cli.Line(u.Obstacle))
		}
	}
	switch {
	case !found.Complete:
	case len(found.Items) == 0:
		out.Printf("Nothing in %s uses the key %q; check its spelling.\n", scope, found.Key)
	case !o.wait:
	case *found.Revocable:
		out.Printf("%s\n", out.Paint(cli.Green, "No Secret or pod in "+scope+" is left on an old value."))
	default:
		out.Printf("%s\n", out.Paint(cli.Red, fmt.Sprintf("After %s the old value may still be in use.", o.timeout)))
	}
	return nil
}

func printTable(out *cli.Printer, users []*user) {
	list := func(names []string) string { return cmp.Or(strings.Join(names, ","), "-") }
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAMESPACE\tNAME\tUSE\tSECRET\tCHANGED\tWORKLOADS\tOLD PODS")
	for _, u := range users {
		secrets := u.Secrets
		if len(secrets) == 0 {
			secrets = []*secretUse{{Name: "-"}}
		}
		for _, s := range secrets {
			changed := "-"
			if !s.ChangedAt.IsZero() {
				changed = s.ChangedAt.Format(time.RFC3339)
			}
			_, _ = fmt.Fprintf(table, "%s\t%s/%s\t%s\t%s\t%s\t%s\t%s\n", u.Namespace, u.Kind, u.Name, u.Use, cli.Line(s.Name), changed, list(s.Workloads), list(s.OldPods))
		}
	}
	_ = table.Flush()
}
