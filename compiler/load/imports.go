package load

import (
	"errors"
	"path"
	"strings"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Targets returns the paths of a file's imports as names from the root, with no links followed.
func Targets(importer string, imports []syntax.Import) []string {
	var names []string
	for i := range imports {
		if name := targetName(importer, &imports[i]); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// targetName is empty if the path is not a valid one.
func targetName(importer string, decl *syntax.Import) string {
	if isAbsolute(decl.Path) || tooDeep(decl.Path) || !strings.HasSuffix(decl.Path, Extension) {
		return ""
	}
	folder, _ := split(importer)
	return path.Clean(folder + "/" + decl.Path)
}

// isAbsolute reports whether a path is absolute on any system.
func isAbsolute(written string) bool {
	return path.IsAbs(written) || len(written) > 2 && written[1:3] == ":/"
}

// maxPathDepth bounds the work on an import path, which grows with the square of its depth.
const maxPathDepth = 64

func tooDeep(written string) bool { return strings.Count(written, "/") > maxPathDepth }

// A target is the file that an import path resolves to.
type target struct {
	unit *unit
	err  error
}

// follow returns the file that an import leads to. Where there is none, it reports why.
func (l *Loader) follow(m *Module, decl *syntax.Import) (*unit, error) {
	at, name := m.Syntax.Source.At(decl.PathSpan), targetName(m.Name(), decl)
	if name != "" {
		m.Targets = append(m.Targets, name)
	}
	if strings.Contains(at.File.Slice(at.Span), `\`) {
		return nil, nil // the parser has reported it
	}
	if name == "" {
		l.reportInvalid(m, decl)
		return nil, nil
	}
	switch to := l.resolve(name); {
	case errors.Is(to.err, ErrMissing):
		d := m.Diagnostics.Errorf(diag.ImportNotFound, at, "cannot find `%s`", decl.Path)
		if guess := l.guessPath(m, decl.Path); guess != "" {
			d.WithGuess(`"` + guess + `"`)
		} else {
			d.WithHelp("a path starts at the importing file, so this one means `%s`", name)
		}
	case errors.Is(to.err, ErrOutside):
		m.Diagnostics.Errorf(diag.ImportInvalidPath, at, "`%s` leads outside the repository", decl.Path).
			WithHelp("neither a path nor a symbolic link may leave the work tree")
	case NoFile(to.err):
		m.Diagnostics.Errorf(diag.ImportNotFound, at, "`%s` is %v", decl.Path, to.err)
	default:
		return to.unit, to.err
	}
	return nil, nil
}

func (l *Loader) resolve(name string) target {
	return l.targets.Get(name, func() target {
		canonical, err := l.source.Resolve(name)
		if err != nil {
			return target{err: err}
		}
		return target{unit: l.unit(canonical)}
	})
}

func (l *Loader) reportInvalid(m *Module, decl *syntax.Import) {
	at := m.Syntax.Source.At(decl.PathSpan)
	if tooDeep(decl.Path) {
		m.Diagnostics.Errorf(diag.InputLimit, at, "the import path passes through more than %d folders", maxPathDepth)
		return
	}
	if isAbsolute(decl.Path) {
		m.Diagnostics.Errorf(diag.ImportInvalidPath, at, "the import path `%s` is absolute", decl.Path).
			WithHelp("write it relative to this file")
		return
	}
	d := m.Diagnostics.Errorf(diag.ImportInvalidPath, at, "the import path `%s` does not end in `%s`", decl.Path, Extension)
	if guess := strings.TrimSuffix(decl.Path, path.Ext(decl.Path)) + Extension; l.exists(m.Name(), guess) {
		d.WithGuess(`"` + guess + `"`)
	}
}

// exists reports whether a written path leads to a file other than the importer.
func (l *Loader) exists(importer, written string) bool {
	name, err := l.source.Resolve(path.Join(path.Dir(importer), written))
	return err == nil && name != importer
}

// Guessing stays cheap however many imports are wrong.
const (
	maxGuessedFolder  = 1000 // entries
	maxGuessedImports = 20   // in one file
)

// guessPath returns a written path with its misspelt parts mended, if that leads to a file.
func (l *Loader) guessPath(m *Module, written string) string {
	if len(m.Diagnostics) > maxGuessedImports {
		return ""
	}
	parts := strings.Split(written, "/")
	folder := path.Dir(m.Name())
	for i := range parts {
		next, err := l.source.Resolve(path.Join(folder, parts[i]))
		if errors.Is(err, ErrMissing) {
			if parts[i] = l.nearest(folder, parts[i]); parts[i] == "" {
				return ""
			}
			next, _ = l.source.Resolve(path.Join(folder, parts[i]))
		}
		if folder = next; folder == "" {
			return ""
		}
	}
	if guess := strings.Join(parts, "/"); l.exists(m.Name(), guess) {
		return guess
	}
	return ""
}

func (l *Loader) nearest(folder, base string) string {
	return l.guesses.Get(path.Join(folder, base), func() string {
		return NearestEntry(l.listings.Get(folder, func() []string { return l.source.List(folder) }), base)
	})
}

// NearestEntry returns the one of a folder's entries that base most likely misspells, or "".
func NearestEntry(entries []string, base string) string {
	if len(entries) > maxGuessedFolder {
		return ""
	}
	// The extension is left out, or it would make any two short names look alike.
	stem, isFile := strings.CutSuffix(base, Extension)
	var stems []string
	for _, entry := range entries {
		if entry == base+Extension {
			return entry
		}
		if other, ok := strings.CutSuffix(entry, Extension); ok == isFile {
			stems = append(stems, other)
		}
	}
	if guess := diag.Nearest(stem, stems); guess != "" {
		return guess + base[len(stem):]
	}
	return ""
}
