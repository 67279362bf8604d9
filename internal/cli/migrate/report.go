package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"syncd/internal/cli"
)

// stepNumber names a step of the way from ESO.
type stepNumber int

const (
	stepNone stepNumber = iota
	stepProtect
	stepRewrite
	stepCompare
	stepStop
	stepInstall
	stepHandOver
	stepRemove
)

var titles = [...]string{
	stepProtect:  "Protect the CRDs and the ServiceAccount",
	stepRewrite:  "Rewrite what is stored as v1alpha1",
	stepCompare:  "Compare",
	stepStop:     "Stop ESO's controller",
	stepInstall:  "Install syncd",
	stepHandOver: "Hand over the CRDs",
	stepRemove:   "Remove ESO",
}

// The levels of a finding.
const (
	// blocker is a danger: going on would lose or change something.
	blocker = "blocker"
	// todo is what a step is there to do.
	todo = "todo"
	note = "note"
)

var levelColours = map[string]cli.Colour{blocker: cli.Red, todo: cli.Green, note: cli.Yellow}

type finding struct {
	Step    stepNumber `json:"step,omitempty"`
	Level   string     `json:"level"`
	Subject string     `json:"subject"`
	Message string     `json:"message"`
}

// report is the result of syncd migrate check.
type report struct {
	// Ready says that nothing is a blocker.
	Ready bool `json:"ready"`
	// NextStep is 0 when the migration is over.
	NextStep  stepNumber `json:"nextStep"`
	NextTitle string     `json:"nextTitle,omitempty"`
	Findings  []finding  `json:"findings"`
	// GoingBack is what would stand in the way of a return to ESO.
	GoingBack []finding `json:"goingBack"`
	// ComparedAs says whose identity read the stores. It is empty if none was read.
	ComparedAs string `json:"comparedAs,omitempty"`
}

func (r *report) add(at stepNumber, level, subject, format string, args ...any) {
	r.Findings = append(r.Findings, finding{Step: at, Level: level, Subject: subject, Message: fmt.Sprintf(format, args...)})
}

// at gives the findings of a step that are more than notes.
func (r *report) at(step stepNumber) []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return f.Step != step || f.Level == note })
}

func (r *report) addBack(subject, format string, args ...any) {
	r.GoingBack = append(r.GoingBack, finding{Level: note, Subject: subject, Message: fmt.Sprintf(format, args...)})
}

func (r *report) blockBack(subject, message string) {
	r.GoingBack = append(r.GoingBack, finding{Level: blocker, Subject: subject, Message: message})
}

func (r *report) conclude() {
	slices.SortStableFunc(r.Findings, func(a, b finding) int { return cmp.Compare(a.Step, b.Step) })
	// The comparisons for several daemons may find the same.
	seen := map[finding]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	})
	r.Ready = !slices.ContainsFunc(r.Findings, func(f finding) bool { return f.Level == blocker })
	if i := slices.IndexFunc(r.Findings, func(f finding) bool { return f.Level != note }); i >= 0 {
		r.NextStep = r.Findings[i].Step
		r.NextTitle = titles[r.NextStep]
	}
}

func (r *report) print(out *cli.Printer) {
	last := stepNone
	for _, f := range r.Findings {
		if f.Step != last {
			last = f.Step
			out.Printf("%s\n", out.Paint(cli.Bold, fmt.Sprintf("%d. %s", f.Step, titles[f.Step])))
		}
		f.print(out)
	}
	if len(r.GoingBack) > 0 {
		out.Printf("%s\n", out.Paint(cli.Bold, "Going back"))
	}
	for _, f := range r.GoingBack {
		f.print(out)
	}
	out.Printf("\n")
	if r.ComparedAs != "" {
		out.Printf("Compared as %s.\n", cli.Line(r.ComparedAs))
	}
	switch {
	case r.NextStep == stepNone:
		out.Printf("%s\n", out.Paint(cli.Green, "The migration is complete."))
		return
	case !r.Ready:
		out.Printf("%s\n", out.Paint(cli.Red, "This cluster cannot leave ESO yet."))
	case r.NextStep > stepInstall:
		out.Printf("syncd has taken over, and the migration is not complete yet.\n")
	case r.ComparedAs == "":
		out.Printf("No blocker was found, and no Secret was compared.\n")
	default:
		out.Printf("%s\n", out.Paint(cli.Green, "This cluster can leave ESO now."))
	}
	out.Printf("Next is step %d: %s. Where no finding says how, syncd migrate plan does.\n", r.NextStep, r.NextTitle)
}

func (f finding) String() string { return cli.Line(f.Subject + ": " + f.Message) }

func (f finding) print(out *cli.Printer) {
	out.Printf("  %s %s\n", out.Paint(levelColours[f.Level], f.Level+":"), f)
}

// some names the first of many, so that 25 CRDs with one fault make one line.
func some(kind string, names []string) string {
	if len(names) == 1 {
		return kind + " " + names[0]
	}
	return fmt.Sprintf("%s %s and %d more", kind, names[0], len(names)-1)
}
