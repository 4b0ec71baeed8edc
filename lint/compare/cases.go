package compare

import (
	"cmp"
	"slices"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// splitCases separates the findings in files of cases from the others.
func splitCases(findings []result.Finding) (ofCases, others []result.Finding) {
	inCases := func(f result.Finding) bool { return workspace.IsCases(f.File) }
	if !slices.ContainsFunc(findings, inCases) {
		return nil, findings
	}
	for _, f := range findings {
		if inCases(f) {
			ofCases = append(ofCases, f)
		} else {
			others = append(others, f)
		}
	}
	return ofCases, others
}

// newInCases is newFindings for files of cases. A case is known by its name, and moves with its pipeline.
func (t *Trees) newInCases(base, head []result.Finding) (fresh []result.Finding) {
	if len(head) == 0 {
		return nil
	}
	moved := map[string]string{}
	for _, pair := range t.Files {
		moved[pair.Base] = pair.Head
	}
	keyOf := func(f *result.Finding, source string) findingKey {
		return (&finding{f, Pair{Head: source}}).plainKey()
	}
	old := map[findingKey][]diag.Severity{}
	for _, f := range pointers(base) {
		source := workspace.SourceOf(f.File)
		key := keyOf(f, cmp.Or(moved[source], source))
		old[key] = append(old[key], f.Severity)
	}
	for _, f := range pointers(head) {
		if key := keyOf(f, workspace.SourceOf(f.File)); len(old[key]) > 0 && old[key][0] >= f.Severity {
			old[key] = old[key][1:]
		} else {
			fresh = append(fresh, *f)
		}
	}
	return fresh
}
