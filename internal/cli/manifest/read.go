// Package manifest reads the files that users keep their objects in, as kubectl would,
// and remembers the line of every field.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one file.
const (
	MaxFileSize = 64 << 20
	// MaxDepth is how far maps and lists may nest.
	MaxDepth = 100
	// MaxAliasSize is how many bytes YAML aliases may add.
	MaxAliasSize = 8 << 20
)

// Stdin is the file name of what was read from standard input.
const Stdin = "<stdin>"

// Set is what some files hold, in the order of the paths, of the names within a folder, and of the lines.
type Set struct {
	// AllowVariables has a document read in which only the braces of a ${VAR} break the syntax.
	AllowVariables bool

	// Files are those that the paths gave, with every name of one that has several.
	Files     []string
	Documents []*Document
	// Errors are the documents and files that could not be read.
	Errors []*ReadError
	// Directives are the comments that speak to syncd lint.
	Directives []Directive
}

// ReadError is a document that could not be read. Its message quotes no value.
type ReadError struct {
	File    string
	Line    int
	Message string
	// Templated says that it is a template, such as Helm's, which may be fine once it is rendered.
	Templated bool
	// Unrelated says that it does not look like an object of syncd's kinds.
	Unrelated bool
	// MayBeCore says that its text names the kind ServiceAccount or Namespace.
	MayBeCore bool
}

func (e *ReadError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Err joins the errors that a command must not pass over. A document that is unrelated to syncd
// counts only if nothing else could be read.
func (s *Set) Err() error {
	var errs []error
	for _, err := range s.Errors {
		if !err.Unrelated || len(s.Documents) == 0 {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Read reads files, the .yaml, .yml and .json files below folders, and stdin for "-". A file that is
// named twice is read once. It fails only if something cannot be opened or read.
func Read(paths []string, stdin io.Reader) (*Set, error) {
	set := &Set{}
	if err := set.AddPaths(paths, stdin, func(string) bool { return false }); err != nil {
		return nil, err
	}
	return set, nil
}

// AddPaths is Read without the files and folders for which skip holds.
func (s *Set) AddPaths(paths []string, stdin io.Reader, skip func(path string) bool) error {
	files, err := expand(paths, skip)
	if err != nil {
		return err
	}
	s.Files = append(s.Files, files...)
	for _, file := range withoutRepeats(files) {
		if file == "-" {
			err = s.Add(Stdin, stdin)
		} else {
			err = s.addFile(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return s.Add(path, file)
}

// Add reads one stream under a file name.
func (s *Set) Add(name string, stream io.Reader) error {
	decoded := transform.NewReader(stream, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, MaxFileSize+1))
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case len(text) > MaxFileSize:
		s.Errors = append(s.Errors, &ReadError{File: name, Line: 1, Message: fmt.Sprintf("the file has more than %d MiB; split it", MaxFileSize>>20)})
	default:
		isHelm := helmAction().Match(text) || (bytes.Contains(text, []byte("{{")) && isInChart(name))
		f := &file{set: s, name: name, helm: isHelm, aliasBudget: MaxAliasSize}
		for _, source := range split(text) {
			f.add(source)
		}
		s.Directives = append(s.Directives, directivesIn(name, text)...)
	}
	return nil
}

// Embedded reads the YAML that a document holds as the text of a field, such as a patch. What it
// gives has the file and the lines of the document.
func (d *Document) Embedded(field, text string) *Set {
	node, _ := locate(d.node(), field)
	line := d.source.lineInFile(node.Line)
	f := &file{set: &Set{AllowVariables: true}, name: d.File, helm: d.Templated, aliasBudget: MaxAliasSize}
	for _, source := range split([]byte(text)) {
		source.before += line
		if node.Style != yaml.LiteralStyle {
			source.before = line - 1
			source.oneLine = true
		}
		f.add(source)
	}
	return f.set
}
