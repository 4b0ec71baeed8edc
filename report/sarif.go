package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/result"
)

// What GitHub's code scanning accepts.
const (
	mostResults        = 25_000
	longestDescription = 1000
)

const projectURL = "https://github.com/graft-lang/graft-action"

// SARIF writes findings as a SARIF 2.1.0 log. version is the program's. Of more findings than code
// scanning accepts, it keeps the gravest and says so in the log.
func SARIF(w io.Writer, findings []result.Finding, version string) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Invocations: []sarifInvocation{{ExecutionSuccessful: true}}}
	run.Tool.Driver = sarifDriver{Name: "graft", Version: version, InformationURI: projectURL}
	for _, entry := range codes.Catalogue() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, ruleSARIF(entry))
	}

	seen := map[uint64]int{}
	run.Results = mapped(findings, func(f *result.Finding) sarifResult { return resultSARIF(f, seen) })
	if omitted := len(run.Results) - mostResults; omitted > 0 {
		slices.SortStableFunc(run.Results, func(a, b sarifResult) int { return cmp.Compare(b.severity, a.severity) })
		run.Results = run.Results[:mostResults]
		run.Invocations[0].Notifications = []sarifNotification{{
			"warning", sarifText{Text: diag.Plural(omitted, "more finding") + " omitted: code scanning accepts no more."},
		}}
	}

	return json.NewEncoder(inertJSON{w}).Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func ruleSARIF(entry *codes.Entry) sarifRule {
	about := entry.Summary + " " + entry.Why
	bad, good := entry.Listing(codes.Example.Bad), entry.Listing(codes.Example.Good)
	rule := sarifRule{
		ID:      entry.Code,
		Short:   sarifText{Text: clip(entry.Summary, longestDescription)},
		Full:    sarifText{Text: clip(about, longestDescription)},
		HelpURI: projectURL + "/blob/main/docs/rules.md#" + strings.ToLower(string(entry.Code)),
		Help: sarifText{
			Text:     about + "\n\nBad:\n" + bad + "\nGood:\n" + good,
			Markdown: about + "\n\nBad:\n\n" + fenced("", bad) + "\n\nGood:\n\n" + fenced("", good),
		},
	}
	rule.Default.Level = entry.Severity.String()
	return rule
}

func resultSARIF(f *result.Finding, seen map[uint64]int) sarifResult {
	r := sarifResult{
		severity:  f.Severity,
		RuleID:    f.Code,
		Level:     f.Severity.String(),
		Message:   messageSARIF(f.Message),
		Locations: []sarifLocation{{Physical: placeSARIF(f.Place)}},
	}
	r.Fingerprints.Finding = fingerprint(f, seen)
	if f.Help != "" {
		r.Message.Text += "\nHelp: " + messageSARIF(f.Help).Text
	}
	for i, related := range f.Related {
		message := messageSARIF(related.Message)
		r.Related = append(r.Related, sarifLocation{i + 1, placeSARIF(related.Place), &message})
	}
	if f.Fix != nil && len(f.Fix.Edits) > 0 {
		replacements := mapped(f.Fix.Edits, func(e *result.Edit) sarifReplacement {
			return sarifReplacement{regionSARIF(e.Place), sarifText{Text: e.Text}}
		})
		r.Fixes = []sarifFix{{messageSARIF(f.Fix.Title), []sarifChange{{sarifArtifact{escapePath(f.File)}, replacements}}}}
	}
	return r
}

// fingerprint identifies a finding by its declaration and its source text, so that it outlives moved
// lines, new indentation and new figures in its message. Identical findings are numbered in order.
func fingerprint(f *result.Finding, seen map[uint64]int) string {
	hash := fnv.New64a()
	line := strings.Join(strings.Fields(f.Excerpt.Before+"\x00"+f.Excerpt.Within+"\x00"+f.Excerpt.After), "")
	hash.Write([]byte(string(f.Code) + "\x00" + f.File + "\x00" + f.Subject + "\x00" + line))
	sum := hash.Sum64()
	seen[sum]++
	return fmt.Sprintf("%016x:%d", sum, seen[sum])
}

// messageSARIF escapes the brackets of what a viewer would otherwise make a link.
func messageSARIF(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: text}
}

func placeSARIF(at result.Place) sarifPlace {
	return sarifPlace{sarifArtifact{escapePath(at.File)}, regionSARIF(at)}
}

// regionSARIF puts a finding about a whole file at its start: code scanning requires a region.
func regionSARIF(at result.Place) sarifRegion {
	return sarifRegion{max(at.Line, 1), max(at.Column, 1), max(at.EndLine, 1), max(at.EndColumn, 1)}
}
