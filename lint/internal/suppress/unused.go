package suppress

import (
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/rules"
)

// Ran says which checks a file has been through. A comment for any other is not judged.
type Ran struct {
	Rules   bool // the file has no errors, and the rules' findings are not Partial
	DryRuns bool
	Config  *config.Config // says which rules are switched off for the file
}

func (r Ran) includes(file string, code diag.Code) bool {
	return r.Rules && (r.DryRuns || code != codes.DryRunFailed) && r.Config.Severity(file, code, diag.Warning) != diag.Off
}

// Unused returns the UNUSED_SUPPRESSION findings, less those that are themselves silenced. Call
// it once every other finding about the file, pending ones included, has been through Filter.
func (s *Set) Unused(ran Ran) diag.List {
	if s == nil {
		return nil
	}
	a := audit{Set: s, ran: ran, known: codes.LevelRanges(), names: codes.Names()}
	for i := range s.comments {
		a.judge(&s.comments[i])
	}
	return s.Filter(a.found)
}

type audit struct {
	*Set
	ran     Ran
	known   config.Codes
	names   []string
	speller diag.Speller
	found   diag.List
}

func (a *audit) report(at diag.Span, format string, args ...any) *diag.Diagnostic {
	return a.found.Warnf(codes.UnusedSuppression, a.file.At(at), format, args...)
}

// judge gives the codes that can go one fix between them, so that fixes never overlap.
func (a *audit) judge(c *comment) {
	if len(c.codes) == 0 {
		a.report(c.Span, "this ignore comment names no rule, so it silences nothing").
			WithHelp("write `// %s CODE`; `graft explain` lists the codes", syntax.IgnoreDirective).
			WithFix("remove the comment", rules.Removal(a.file.At(c.Span)))
		return
	}
	var kept []string
	var first *diag.Diagnostic
	for _, span := range c.codes {
		if d := a.judgeCode(c, span); d == nil || d.Fix != nil {
			kept = append(kept, a.file.Slice(span))
		} else if first == nil {
			first = d
		}
	}
	switch {
	case first == nil:
	case len(kept) == 0:
		first.WithFix("remove the comment", rules.Removal(a.file.At(c.Span)))
	default:
		first.WithFix("remove the unused codes", diag.Edit{Span: c.codes[0].To(c.codes[len(c.codes)-1]), Text: strings.Join(kept, ",")})
	}
}

func (a *audit) judgeCode(c *comment, span diag.Span) *diag.Diagnostic {
	code := a.code(span)
	levelRange, known := a.known[code]
	switch {
	case !known:
		return a.report(span, "there is no rule `%s`, so this silences nothing", code).
			WithHelp("`graft explain` lists the codes").
			WithGuess(a.speller.Nearest(string(code), slices.Values(a.names)))
	case levelRange == config.AlwaysError || code == codes.HarnessStale:
		return a.report(span, "`%s` is an error that no comment can silence", code)
	case code == codes.UnusedSuppression || !a.ran.includes(a.file.Name, code):
		return nil
	case slices.ContainsFunc(c.scopes, func(scope diag.Span) bool { return a.used[target{code, scope}] }):
		return nil
	case c.forFile:
		return a.report(span, "this file has no `%s` finding to silence", code)
	}
	return a.report(span, "there is no `%s` finding here to silence", code)
}
