package compare

// A finding of the head is old if the base has one with the same key: the same code, in the same
// declaration, about the same names. Where a declaration was renamed or moved to another file, the
// base's keys are first put into the head's names.

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A finding is one side's finding, with the names of its file on both sides.
type finding struct {
	*result.Finding
	files Pair
}

// A findingKey is a result.Key in a file.
type findingKey struct {
	files             Pair
	code              diag.Code
	declaration, args string
	line              result.Excerpt
}

// key returns f's key in some files, with each of its names replaced.
func (f *finding) key(files Pair, replace func(string) string) findingKey {
	key := f.Key()
	for i, arg := range key.Args {
		key.Args[i] = replace(arg)
	}
	return findingKey{files: files, code: key.Code, declaration: replace(key.Declaration), args: strings.Join(key.Args, "\x00")}
}

func (f *finding) plainKey() findingKey {
	return f.key(f.files, func(name string) string { return name })
}

// Matching by lineKey comes first, so that if two findings have the same key, the one on the added line
// counts as new.
func (f *finding) lineKey() findingKey {
	key := f.plainKey()
	key.line = f.Excerpt
	return key
}

// newFindings returns the findings of the head that the base did not have, or had at a lower severity.
// Each old finding excuses at most one.
func (t *Trees) newFindings(base, head []result.Finding) ([]result.Finding, error) {
	baseCases, base := splitCases(base)
	headCases, head := splitCases(head)
	m := matcher{Trees: t, byBase: map[string]Pair{}, byHead: map[string]Pair{}, renames: map[Pair]*renaming{}}
	for _, pair := range t.Files {
		m.byBase[pair.Base], m.byHead[pair.Head] = pair, pair
	}
	inFiles := func(findings []result.Finding, pairs map[string]Pair) (all []*finding) {
		for _, f := range pointers(findings) {
			all = append(all, &finding{f, cmp.Or(pairs[f.File], Pair{f.File, f.File})})
		}
		return all
	}
	p := newPairing(inFiles(base, m.byBase), inFiles(head, m.byHead))
	pairBy(p, (*finding).lineKey, (*finding).lineKey)
	pairBy(p, (*finding).plainKey, (*finding).plainKey)
	pairBy(p, func(f *finding) findingKey { return m.baseKey(f, f.files.Head) }, headKey)
	moves := sync.OnceValue(func() map[[2]string]string { return m.moves(p) })
	pairBy(p, func(f *finding) findingKey {
		owner, _, _ := strings.Cut(f.Declaration, " ") // an edge goes with the node that it leaves
		return m.baseKey(f, moves()[[2]string{f.File, owner}])
	}, headKey)

	var fresh []result.Finding
	for pair := range p.all() {
		if pair.head != nil && (pair.base == nil || pair.base.Severity < pair.head.Severity) {
			fresh = append(fresh, *pair.head.Finding)
		}
	}
	return mergeFindings(fresh, t.newInCases(baseCases, headCases)), m.err
}

// A matcher follows the base's findings through renames and moves.
type matcher struct {
	*Trees
	byBase, byHead map[string]Pair
	renames        map[Pair]*renaming
	err            error
}

func headKey(f *finding) findingKey {
	return f.key(Pair{Head: f.File}, func(name string) string { return fromRoot(f.File, name) })
}

// baseKey returns the headKey that a finding of the base would have in a file of the head.
func (m *matcher) baseKey(f *finding, headFile string) findingKey {
	if headFile == "" {
		return findingKey{}
	}
	renames := m.renaming(Pair{f.File, headFile})
	return f.key(Pair{Head: headFile}, func(name string) string {
		if !workspace.IsSource(name) {
			return renames.apply(name)
		}
		return cmp.Or(m.byBase[fromRoot(f.File, name)].Head, fromRoot(f.File, name))
	})
}

// fromRoot turns a relative import path in a file into a name from the root.
func fromRoot(file, name string) string {
	if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
		return path.Join(path.Dir(file), name)
	}
	return name
}

func (m *matcher) renaming(files Pair) *renaming {
	if m.renames[files] == nil {
		base, head, err := m.open(files)
		m.err, m.renames[files] = cmp.Or(m.err, err), newRenaming(base, head)
	}
	return m.renames[files]
}

// moves returns the head's file for each declaration, by file and name, that left its file. It
// looks only at the files whose findings are still unpaired.
func (m *matcher) moves(findings *pairing[finding]) map[[2]string]string {
	var went, came []*declaration
	seen := map[Pair]bool{}
	for pair := range findings.all() {
		if files := pair.either().files; (pair.base == nil || pair.head == nil) && !seen[files] {
			seen[files] = true
			left, arrived := m.renaming(files).unpaired()
			went, came = append(went, left...), append(came, arrived...)
		}
	}
	p := newPairing(went, came)
	for _, key := range []func(*declaration) string{
		func(d *declaration) string { return fmt.Sprint(d.imported(), d.shape(), d.name()) },
		func(d *declaration) string { return fmt.Sprint(d.imported(), d.shape()) },
	} {
		pairBy(p, key, key)
	}
	moves := map[[2]string]string{}
	for pair := range p.all() {
		if pair.both() {
			moves[[2]string{pair.base.in.name(), pair.base.name()}] = pair.head.in.name()
		}
	}
	return moves
}
