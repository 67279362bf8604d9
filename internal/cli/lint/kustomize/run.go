package kustomize

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"syncd/internal/cli/manifest"
	"syncd/internal/regex"
)

// timeout bounds one run of Kustomize.
const timeout = 2 * time.Minute

// refusal is Kustomize's own reason for not building.
type refusal string

func (r refusal) Error() string { return string(r) }

// build fails only if Kustomize cannot be run. That it refuses is a problem of the plan.
func (p *plan) build(ctx context.Context) error {
	output, err := p.output(ctx)
	if refused, ok := errors.AsType[refusal](err); ok {
		p.refuse(string(refused))
		return nil
	}
	if err != nil {
		return fmt.Errorf("building %s: %w", p.root.file, err)
	}
	set := &manifest.Set{}
	if err := set.Add(p.root.file, bytes.NewReader(output)); err != nil {
		return err
	}
	if len(set.Errors) > 0 {
		p.refuse("its output cannot be read: " + set.Errors[0].Message)
		return nil
	}
	for _, document := range set.Documents {
		p.trace(document)
	}
	p.built = set.Documents
	p.isBuilt = true
	return nil
}

func (p *plan) refuse(cause string) {
	problem := Problem{Trouble: Refused, File: p.root.file, Line: 1, Message: "Kustomize cannot build this: " + cause}
	if p.isPartial || (p.lacksData && p.usesData) {
		problem.Trouble = LeftOut
		problem.Message = "its files are judged as written, since Kustomize cannot build it from what is at hand: " + cause
	}
	p.problems = append(p.problems, problem)
}

func (p *plan) output(ctx context.Context) (output []byte, err error) {
	if !p.transforms {
		// There is nothing for Kustomize to do, and starting it takes longer than all else.
		for _, name := range p.resourceFiles {
			output = append(output, p.files[name]()...)
		}
		return output, nil
	}
	folder, err := os.MkdirTemp("", "syncd-lint-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	for name, text := range p.files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, text(), 0o600); err != nil {
			return nil, err
		}
	}
	return p.run(ctx, filepath.Join(folder, folderOf(0)))
}

// run calls a program, because Kustomize's library would take memory from every daemon.
func (p *plan) run(ctx context.Context, folder string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "kustomize", "build", folder) //nolint:gosec // the folder is the copy
	if cmd.Err != nil {
		cmd = exec.CommandContext(ctx, "kubectl", "kustomize", folder) //nolint:gosec // the folder is the copy
	}
	if cmd.Err != nil {
		return nil, errors.New("neither kustomize nor kubectl is on PATH; install one of them")
	}
	// Some builds of kubectl first ask the current cluster for its version.
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%s did not end within %v: %w", cmd.Args[0], timeout, ctx.Err())
	}
	if err == nil {
		return output, nil
	}
	if message := errorIn(stderr.String()); message != "" {
		return nil, refusal(p.explain(message))
	}
	return nil, fmt.Errorf("%s: %w: %.300s", cmd.Args[0], err, stderr.String())
}

var (
	errorLine   = regex.Lazy(`(?ms)^[Ee]rror: (.*)`)
	loggedError = regex.Lazy(`"command failed" err=(".*"|<\n.*)`)
	// preamble is the way down to the layer that failed, which Kustomize puts before the cause.
	preamble = regex.Lazy(`(?s)^.*(?:recursed accumulation of path|recursed merging from path) '([^']*)': `)
	copyPath = regex.Lazy(`[^\s'"]*(syncd-(?:layer|file)-\d+-)`)
	// quotation is where a message begins to repeat an object or a patch, whose values may be secret.
	// The brace of a ${VAR} begins none.
	quotation = regex.Lazy("(?s)(?:([^$]){|^{|[`\n]).*")
	fieldPath = regex.Lazy("fieldPath `([^`]*)`")
	// firstTry is the cause for a file, after which Kustomize says that the file is no folder either.
	firstTry = regex.Lazy(`accumulating resources: accumulation err='(.*)': must build at directory: .*`)
)

// errorIn finds the error among the warnings. Some builds of kubectl write it as a line of a log.
func errorIn(stderr string) string {
	if found := errorLine().FindStringSubmatch(stderr); found != nil {
		return found[1]
	}
	found := loggedError().FindStringSubmatch(stderr)
	if found == nil {
		return ""
	}
	if unquoted, err := strconv.Unquote(found[1]); err == nil {
		return unquoted
	}
	return strings.TrimLeft(found[1], "<\n\t")
}

// explain puts Kustomize's message in terms of the user's files.
func (p *plan) explain(message string) string {
	message = preamble().ReplaceAllString(message, "$1: ")
	message = firstTry().ReplaceAllString(message, "$1")
	message = fieldPath().ReplaceAllString(message, `fieldPath "$1"`)
	message = quotation().ReplaceAllString(message, "$1")
	message = copyPath().ReplaceAllString(message, "$1")
	return fmt.Sprintf("%.500s", strings.NewReplacer(p.names...).Replace(message))
}

// trace takes the marks off a built document, and gives it the origins that they stand for.
func (p *plan) trace(document *manifest.Document) {
	var pieces []int
	for _, key := range gjson.GetBytes(document.JSON, "@keys").Array() {
		digits, isMark := strings.CutPrefix(key.Str, markPrefix)
		piece, err := strconv.Atoi(digits)
		if isMark && err == nil && piece >= 0 && piece < len(p.pieces) {
			pieces = append(pieces, piece)
			document.JSON, _ = sjson.DeleteBytes(document.JSON, key.Str)
		}
	}
	slices.Sort(pieces)
	for _, piece := range pieces {
		document.Origins = append(document.Origins, p.pieces[piece]...)
	}
	if len(document.Origins) == 0 || document.Origins[0].Pointer != nil {
		// A generator has made it.
		document.Origins = slices.Insert(document.Origins, 0, manifest.Origin{Document: p.root.document})
	}
	document.File = document.Origins[0].File
	document.Line = document.Origins[0].Line
	document.Templated = slices.ContainsFunc(document.Origins, func(origin manifest.Origin) bool { return origin.Templated })
}
