package cli

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"syncd/internal/kube"
)

const (
	// atOnce bounds the requests of a command that acts on many objects.
	atOnce   = 16
	pollEach = 200 * time.Millisecond
)

// The results that several commands have. The first three give exit status 1.
const (
	Failed   = "failed"
	TimedOut = "timed out"
	Held     = "held back"
	Skipped  = "skipped"
)

// NoDaemon ends the message about a request or an edit that nothing has answered.
const NoDaemon = "is a daemon running that serves its namespace, labels and controller class?"

// Outcome is what a command has done to one object.
type Outcome struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Result    string `json:"result"`
	Message   string `json:"message,omitempty"`
}

// Outcome returns the outcome of a command for this object.
func (o Object) Outcome(result, message string) Outcome {
	return Outcome{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Result: result, Message: message}
}

// Amiss reports whether the command has not got what it was asked for.
func (o Outcome) Amiss() bool { return o.Result == Failed || o.Result == TimedOut || o.Result == Held }

// Outcomes prints a line for each, with the prefix before its result, or else JSON. It returns
// ErrFindings if any is amiss.
func (p *Printer) Outcomes(format, prefix string, outcomes []Outcome) error {
	if format == JSON {
		if err := p.JSON(map[string][]Outcome{"items": outcomes}); err != nil {
			return err
		}
		return Findings(outcomes)
	}
	for _, outcome := range outcomes {
		subject := kube.Ref{Kind: outcome.Kind, Namespace: outcome.Namespace, Name: outcome.Name}
		line := subject.String() + ": " + prefix + outcome.Result
		if outcome.Message != "" {
			line += ": " + Line(outcome.Message)
		}
		p.Printf("%s\n", line)
	}
	return Findings(outcomes)
}

// Findings returns ErrFindings if any outcome is amiss.
func Findings(outcomes []Outcome) error {
	if slices.ContainsFunc(outcomes, Outcome.Amiss) {
		return ErrFindings
	}
	return nil
}

// Map calls do for several items at a time, and returns the results in order.
func Map[Item, Result any](items []Item, do func(Item) Result) []Result {
	results := make([]Result, len(items))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, item := range items {
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait()
	return results
}

// Poll asks until the answer is yes or an error, or the deadline has passed. It asks at least once, so
// that many objects can share a deadline.
func Poll(ctx context.Context, deadline time.Time, ask func() (bool, error)) (bool, error) {
	for {
		asked := time.Now()
		yes, err := ask()
		if yes || err != nil || asked.After(deadline) {
			return yes, err
		}
		// A question that takes long is asked less often, to spare the API server.
		pause := min(4*time.Since(asked), time.Until(deadline))
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(max(pollEach, pause)):
		}
	}
}
