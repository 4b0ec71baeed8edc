// Package github talks to GitHub: to the runner that started a job, and to the API, for a pull
// request's labels, its one "sticky" comment and its inline review.
package github

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/report"
)

// A Runner speaks to the program that runs a workflow's step. This file is the whole protocol, and
// covers the same ground as github.com/sethvargo/go-githubactions.
type Runner struct {
	Log       io.Writer
	LookupEnv func(name string) (string, bool) // such as os.LookupEnv
}

// Env returns a variable of the step's environment.
func (r Runner) Env(name string) string {
	value, _ := r.LookupEnv(name)
	return value
}

// Input returns the value of an input, or fallback if the runner gave none, not even an empty one.
// The runner keeps hyphens in the variable's name. Some shells drop such variables, so a step that
// runs the program itself may write underscores.
func (r Runner) Input(name, fallback string) string {
	name = "INPUT_" + strings.ToUpper(name)
	for _, variable := range []string{name, strings.ReplaceAll(name, "-", "_")} {
		if value, given := r.LookupEnv(variable); given {
			return strings.TrimSpace(value)
		}
	}
	return fallback
}

// SetOutput sets an output of the step to one line of text.
func (r Runner) SetOutput(name, value string) error {
	return r.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
}

// AddSummary adds Markdown to the job's summary.
func (r Runner) AddSummary(markdown string) error { return r.appendTo("GITHUB_STEP_SUMMARY", markdown) }

// appendTo adds text to the file that a variable names. Outside a runner there is none.
func (r Runner) appendTo(variable, text string) error {
	name := r.Env(variable)
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// Print logs whole lines of text, in which the runner will obey no command.
func (r Runner) Print(text string) error {
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintf(r.Log, "::stop-commands::%[1]s\n%[2]s::%[1]s::\n", rand.Text(), text)
	return err
}

// Level is how severe an annotation is.
type Level string

// The levels.
const (
	Notice  Level = "notice"
	Warning Level = "warning"
	Error   Level = "error"
)

// An Annotation is a message on the job's page and, if it has a place, beside the code.
type Annotation struct {
	Level          Level
	Title, Message string
	result.Place   // zero in the parts that are not known
}

// maxAnnotation is how many characters of a message the runner keeps.
const maxAnnotation = 4096

// Annotate writes annotations. GitHub shows the first ten of each level.
func (r Runner) Annotate(annotations ...Annotation) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer(":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, a := range annotations {
		if a.EndLine != a.Line { // the runner takes columns on a single line only
			a.Column, a.EndColumn = 0, 0
		}
		out.WriteString("::" + string(a.Level))
		separator := " "
		for _, p := range [][2]string{
			{"file", a.File}, {"line", strconv.Itoa(a.Line)}, {"endLine", strconv.Itoa(a.EndLine)},
			{"col", strconv.Itoa(a.Column)}, {"endColumn", strconv.Itoa(a.EndColumn)}, {"title", a.Title},
		} {
			if p[1] != "" && p[1] != "0" {
				out.WriteString(separator + p[0] + "=" + report.Inert(property.Replace(data.Replace(p[1]))))
				separator = ","
			}
		}
		out.WriteString("::" + report.Inert(data.Replace(fmt.Sprintf("%.*s", maxAnnotation, a.Message))) + "\n")
	}
	_, err := io.WriteString(r.Log, out.String())
	return err
}
