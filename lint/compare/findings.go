package compare

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/result"
)

// An identity is what two findings must share to be the same one. No position is part of it.
type identity struct {
	code                   diag.Code
	file, subject, message string
	line                   result.Excerpt
}

// A finding is one side's finding, with its file on both sides.
type finding struct {
	*result.Finding
	files  Pair
	atBase bool
}

// NewFindings returns the findings of the head that the base did not have, or had as less grave.
// Each old finding excuses one at the head, and follows its file and its declaration through a
// move or a new name.
func (t *Trees) NewFindings(base, head []result.Finding, graphs []result.GraphChange) ([]result.Finding, error) {
	byBase, byHead := map[string]Pair{}, map[string]Pair{}
	for _, pair := range t.Files {
		byBase[pair.Base], byHead[pair.Head] = pair, pair
	}
	place := func(findings []result.Finding, pairs map[string]Pair, atBase bool) []*finding {
		all := make([]*finding, len(findings))
		for i, f := range pointers(findings) {
			all[i] = &finding{f, cmp.Or(pairs[f.File], Pair{f.File, f.File}), atBase}
		}
		return all
	}
	m := matcher{trees: t, names: map[Pair]*[2]map[string]bool{}, crossed: map[Pair]bool{}}
	for i := range graphs {
		if g := &graphs[i]; g.OldFile != "" && byBase[g.OldFile].Head != g.File {
			m.crossed[byBase[g.OldFile]], m.crossed[byHead[g.File]] = true, true
		}
	}
	p := newPairing(place(base, byBase, true), place(head, byHead, false))
	for _, key := range []func(*finding) identity{verbatim, worded, alike, m.renamed, m.relocated} {
		pairBy(p, key, key)
	}
	var fresh []result.Finding
	for pair := range p.all() {
		if pair.head != nil && (pair.base == nil || pair.base.Severity < pair.head.Severity) {
			fresh = append(fresh, *pair.head.Finding)
		}
	}
	return fresh, m.err
}

// verbatim comes first so that, of two findings alike, the one on the new line is the new one.
func verbatim(f *finding) identity {
	id := worded(f)
	id.line = f.Excerpt
	return id
}

func worded(f *finding) identity {
	return identity{code: f.Code, file: f.files.Base + "\x00" + f.files.Head, subject: f.Subject, message: f.Message}
}

var (
	// figure matches a number with its noun, whose plural depends on it; not the digits in a name.
	figure = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(\d[\d,.]*k?|unbounded)\b( [a-z]+)?`) })
	word   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })
)

// alike leaves out the figures, and the file's own name.
func alike(f *finding) identity {
	id := worded(f)
	id.message = figure().ReplaceAllString(strings.ReplaceAll(f.Message, f.File, ""), "#")
	if f.Code == diag.BudgetExceeded { // worded in two ways, and once for a graph
		id.message = ""
	}
	return id
}

type matcher struct {
	trees   *Trees
	names   map[Pair]*[2]map[string]bool // declared at the base only, and at the head only
	crossed map[Pair]bool                // a graph moved into or out of these files
	err     error
}

// renamed also leaves out the names that only the finding's own side declares.
func (m *matcher) renamed(f *finding) identity {
	id := alike(f)
	id.subject, id.message = m.blank(f, id.subject), m.blank(f, id.message)
	return id
}

// relocated leaves out the file, for a finding whose declaration left it or is new to it.
func (m *matcher) relocated(f *finding) identity {
	if !m.crossed[f.files] && m.blank(f, f.Subject) == f.Subject {
		return identity{}
	}
	id := alike(f)
	id.file = ""
	return id
}

func (m *matcher) blank(f *finding, text string) string {
	if m.names[f.files] == nil {
		base, head, err := m.trees.open(f.files)
		m.err, m.names[f.files] = cmp.Or(m.err, err), new([2]map[string]bool)
		if (base == nil || base.parsed()) && (head == nil || head.parsed()) {
			was, is := base.declared(), head.declared()
			for name := range was {
				if is[name] {
					delete(was, name)
					delete(is, name)
				}
			}
			m.names[f.files] = &[2]map[string]bool{was, is}
		}
	}
	own := m.names[f.files][1]
	if f.atBase {
		own = m.names[f.files][0]
	}
	return word().ReplaceAllStringFunc(text, func(name string) string {
		if own[name] {
			return "?"
		}
		return name
	})
}

func (f *File) declared() map[string]bool {
	if f == nil {
		return nil
	}
	return declaredIn(f.Program.File)
}

func declaredIn(tree *syntax.File) map[string]bool {
	names := map[string]bool{}
	for _, store := range append(pointers(tree.Contexts), pointers(tree.Memories)...) {
		names[store.Name.Name] = true
	}
	for _, node := range pointers(tree.Nodes) {
		names[node.Name.Name], names[node.Output.Name] = true, true
	}
	for _, graph := range pointers(tree.Graphs) {
		names[graph.Name.Name] = true
	}
	return names
}
