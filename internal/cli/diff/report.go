package diff

import (
	"strconv"
	"strings"

	"syncd/internal/cli"
	"syncd/internal/kube"
)

func (o *options) report(out *cli.Printer, results []Result, stopped []Stopped) error {
	counts := map[string]int{}
	for _, result := range results {
		counts[result.Action]++
	}
	changing := counts[Create] + counts[Update] + counts[Delete]
	if o.output.Value == cli.Text {
		for _, object := range stopped {
			printStopped(out, object)
		}
		for _, result := range results {
			printResult(out, result)
		}
		out.Printf("%s: %d would change, %d unchanged, %d skipped, %d failed\n",
			cli.Count(len(results), "ExternalSecret"), changing, counts[Unchanged], counts[Skipped], counts[Failed])
		if counts[Held] > 0 {
			out.Printf("%d held back by a suspension, a rollback or a stage\n", counts[Held])
		}
		if len(stopped) > 0 {
			out.Printf("%s would stop\n", cli.Count(len(stopped), "other object"))
		}
	} else if err := out.JSON(jsonReport{results, stopped}); err != nil {
		return err
	}
	if changing+counts[Failed]+len(stopped) > 0 {
		return cli.ErrFindings
	}
	return nil
}

type jsonReport struct {
	Items   []Result  `json:"items"`
	Stopped []Stopped `json:"stopped,omitempty"`
}

func printStopped(out *cli.Printer, object Stopped) {
	ref := kube.Ref{Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
	out.Printf("%s: stop\n", out.Paint(cli.Bold, ref.String()))
	out.Printf("  %s %s\n", out.Paint(cli.Red, "error:"), cli.Line(object.Error))
	if object.Remedy != "" {
		out.Printf("  remedy: %s\n", object.Remedy)
	}
}

func printResult(out *cli.Printer, result Result) {
	if result.Action == Unchanged && len(result.Notes) == 0 {
		return
	}
	out.Printf("%s: %s %s\n", out.Paint(cli.Bold, result.Namespace+"/"+result.Name), result.Action, cli.Line(result.Target))
	for _, change := range result.Changes {
		printChange(out, change)
	}
	if result.Error != "" {
		out.Printf("  %s %s\n", out.Paint(cli.Red, "error:"), cli.Line(result.Error))
	}
	for _, remedy := range result.Remedies {
		out.Printf("  remedy: %s\n", remedy)
	}
	for _, note := range result.Notes {
		out.Printf("  note: %s\n", cli.Line(note))
	}
}

func printChange(out *cli.Printer, change Change) {
	sign, colour := "~", cli.Yellow
	switch change.Change {
	case "added":
		sign, colour = "+", cli.Green
	case "removed":
		sign, colour = "-", cli.Red
	}
	line := sign + " " + strings.TrimSuffix(change.Part+"."+change.Key, ".")

	var values []string
	for _, value := range []*string{change.Old, change.New} {
		if value != nil {
			values = append(values, strconv.Quote(*value))
		}
	}
	if len(values) > 0 {
		line += ": " + strings.Join(values, " -> ")
	}
	out.Printf("  %s\n", out.Paint(colour, cli.Line(line)))
}
