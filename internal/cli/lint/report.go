package lint

import (
	"cmp"
	"slices"
)

// Severity says whether a finding is certain.
type Severity string

// The severities.
const (
	// Error is a manifest that will be refused, or cannot work.
	Error Severity = "error"
	// Warning is what cannot be known from the files, is not supported, or is probably not meant.
	Warning Severity = "warning"
	// Note says what was not looked at, or is not applied. It fails no run.
	Note Severity = "note"
)

// Place is what a finding is about.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Object string `json:"object,omitempty"`
	Field  string `json:"field,omitempty"`
	// Kustomization is the first whose build has the finding.
	Kustomization string `json:"kustomization,omitempty"`
}

// Finding is one thing to look at.
type Finding struct {
	Place
	Severity Severity `json:"severity"`
	Rule     Rule     `json:"rule"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix,omitempty"`
	// Also holds the other places that have the same warning or note.
	Also []Place `json:"also,omitempty"`
}

// Report is the outcome of a run.
type Report struct {
	// Checked counts the objects of syncd's kinds.
	Checked  int       `json:"checked"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// newReport sorts the findings, and merges those that say the same.
func newReport(checked int, findings []Finding) Report {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	type saying struct {
		severity     Severity
		rule         Rule
		message, fix string
	}
	type sighting struct {
		saying
		file, field string
		line        int
	}
	seen := map[sighting]bool{}
	firsts := map[saying]int{}
	report := Report{Checked: checked, Findings: []Finding{}}
	for _, f := range findings {
		says := saying{f.Severity, f.Rule, f.Message, f.Fix}
		// A mistake in a base is in the build of each of its overlays.
		here := sighting{says, f.File, f.Field, f.Line}
		if seen[here] {
			continue
		}
		seen[here] = true
		if i, isRepeated := firsts[says]; isRepeated && f.Severity != Error {
			report.Findings[i].Also = append(report.Findings[i].Also, f.Place)
			continue
		}
		firsts[says] = len(report.Findings)
		report.Findings = append(report.Findings, f)
		switch f.Severity {
		case Error:
			report.Errors++
		case Warning:
			report.Warnings++
		}
	}
	return report
}
