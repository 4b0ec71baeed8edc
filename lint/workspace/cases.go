package workspace

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// caseSuffixes take the place of a source's extension in the name of its file of cases.
var caseSuffixes = [...]string{".test.yml", ".test.yaml"}

// SourceOf returns the name of the source that a file of cases is for, and any other name as it is.
func SourceOf(name string) string {
	for _, suffix := range caseSuffixes {
		if stem, found := strings.CutSuffix(name, suffix); found {
			return stem + load.Extension
		}
	}
	return name
}

// IsCases reports whether a name is that of a file of cases.
func IsCases(name string) bool {
	return strings.HasSuffix(name, caseSuffixes[0]) || strings.HasSuffix(name, caseSuffixes[1])
}

// NewCaseFile returns the name to give to a source's file of cases.
func NewCaseFile(source string) string {
	return strings.TrimSuffix(source, load.Extension) + caseSuffixes[0]
}

// CaseFiles returns the names of a source's files of cases. Some may be links that lead nowhere.
func (w *Workspace) CaseFiles(source string) (names []string) {
	for _, suffix := range caseSuffixes {
		if name := strings.TrimSuffix(source, load.Extension) + suffix; !w.absent(name) {
			names = append(names, name)
		}
	}
	return names
}

// hasOwnCases reports whether a link to a source has a file of cases beside it that is not the source's
// own. Such cases would never run. If the link is to the source's folder, the cases are the same.
func (w *Workspace) hasOwnCases(name, canonical string) bool {
	resolved := func(source string) (files []string) {
		for _, file := range w.CaseFiles(source) {
			file, _ = w.Source.Resolve(file)
			files = append(files, file)
		}
		return files
	}
	own := resolved(name)
	return len(own) > 0 && (canonical == "" || !slices.Equal(own, resolved(canonical)))
}

// FindCases returns CaseFiles for some sorted sources, whose cases are about to be read. It lists
// each folder that holds several of them, so that looking costs next to nothing where there are none.
func (w *Workspace) FindCases(sources []string) func(source string) []string {
	const several = 3
	counts, listings := map[string]int{}, map[string]func() []string{}
	for _, source := range sources {
		folder := path.Dir(source)
		if counts[folder]++; counts[folder] == several {
			listings[folder] = sync.OnceValue(func() []string { return w.Source.List(folder) })
		}
	}
	if w.snapshot != nil {
		w.Prefetch(w.snapshot.Files(func(name string) bool { return IsCases(name) && sorted.Has(sources, SourceOf(name)) }))
	}
	return func(source string) []string {
		var listing []string
		if list := listings[path.Dir(source)]; list != nil {
			listing = list()
		}
		for _, suffix := range caseSuffixes {
			if name := strings.TrimSuffix(source, load.Extension) + suffix; len(listing) == 0 || sorted.Has(listing, path.Base(name)) || w.LeftOut(name) {
				return w.CaseFiles(source)
			}
		}
		return nil
	}
}

// selectable reports whether a name stands for a source in a selection.
func (w *Workspace) selectable(name string) bool { return IsSource(name) || w.Cases && IsCases(name) }

// withChangedCases returns the sources whose cases are among some sorted, changed names, or are links
// to one. Without Cases there are none.
func (w *Workspace) withChangedCases(changed []string) (sources []string, _ error) {
	if !w.Cases {
		return nil, nil
	}
	listing, err := w.Listing()
	for _, name := range listing {
		if IsCases(name) && w.ChangedBy(changed, name) {
			sources = append(sources, SourceOf(name))
		}
	}
	return sources, err
}

// withCases extends a hook's selection for files of cases. A file of cases among its own files adds its
// source to those. A source whose cases the change reaches indirectly, through a link or a deletion, is
// added to the other files.
func (w *Workspace) withCases(own, others, changed []string) (_, _ []string, err error) {
	if !w.Cases {
		return own, others, nil
	}
	for i, name := range own {
		own[i] = SourceOf(name)
	}
	sources, err := w.withChangedCases(changed)
	return own, slices.Concat(others, sources, slices.DeleteFunc(slices.Clone(changed), w.Holds)), err
}
