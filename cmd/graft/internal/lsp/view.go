package lsp

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A root holds what is kept of one repository, or of one folder outside git, between messages.
type root struct {
	index  index
	base   base
	warmed bool // the first scan of the index was started while the server was idle
}

func (s *server) root(dir string) *root {
	if s.roots[dir] == nil {
		s.roots[dir] = &root{index: index{dir: dir}}
	}
	return s.roots[dir]
}

func (s *server) closeRoots() {
	for _, r := range s.roots {
		r.base.close()
	}
}

// A view is one root as it is right now: the disk, with the open documents laid over it. It serves
// one message, and must be closed.
type view struct {
	*workspace.Workspace
	*root
	server   *server
	ctx      context.Context
	open     map[string]*document // by name
	mistakes config.Errors        // in the configuration, in place of which the default applies
	// editorRoot is Root as the editor knows it, which may be through a link.
	editorRoot string

	analyzer *lint.Analyzer // as in `graft check`
	loader   *load.Loader
	checker  *check.Checker // also binds broken files
	mappers  *sync.Map      // name → *mapper
}

// nullConfig names an empty configuration file.
const nullConfig = os.DevNull

// openDisk opens a workspace even if its configuration has a mistake.
func openDisk(ctx context.Context, dir string) (w *workspace.Workspace, mistakes config.Errors, err error) {
	var first *config.Error
	if w, err = workspace.Open(ctx, workspace.Options{Dir: dir}); errors.As(err, &first) {
		if !errors.As(err, &mistakes) {
			mistakes = config.Errors{first}
		}
		w, err = workspace.Open(ctx, workspace.Options{Dir: dir, Config: nullConfig})
	}
	return w, mistakes, err
}

// view returns the view that a file is analyzed in.
func (s *server) view(ctx context.Context, at location) (*view, error) {
	disk, mistakes, err := openDisk(ctx, at.root)
	if err != nil {
		return nil, err
	}
	v := &view{root: s.root(at.root), server: s, ctx: ctx, open: map[string]*document{}, mistakes: mistakes, editorRoot: at.root}
	if dir, ok := strings.CutSuffix(pathOf(at.uri), filepath.FromSlash("/"+at.name)); ok && git.RealPath(dir) == at.root {
		v.editorRoot = dir
	}
	texts := map[string]string{}
	for _, doc := range s.documents {
		// If a file is open under two names, as a link allows, the one that is asked about counts.
		if doc.root == at.root && (doc.uri == at.uri || !doc.scratch && v.open[doc.name] == nil) {
			v.open[doc.name], texts[doc.name] = doc, doc.text
		}
	}
	v.Workspace = disk
	return v.with(texts), nil
}

// with returns a view in which some files have other text. It is closed with v.
func (v *view) with(texts map[string]string) *view {
	edited := *v
	edited.Workspace = v.WithOverlay(texts)
	edited.analyzer = lint.NewAnalyzer(edited.Workspace)
	edited.analyzer.FindImporters = edited.likelyImporters
	edited.loader, edited.checker = load.NewLoader(edited.Source), &check.Checker{Recover: true}
	edited.mappers = new(sync.Map)
	return &edited
}

func (v *view) uri(name string) string {
	if doc := v.open[name]; doc != nil {
		return doc.uri
	}
	return uriOf(filepath.Join(v.editorRoot, name))
}

func (v *view) mapper(file *diag.File) *mapper {
	doc := v.open[file.Name]
	m, _ := v.mappers.LoadOrStore(file.Name, &mapper{File: file, bom: doc != nil && strings.HasPrefix(doc.text, "\ufeff")})
	return m.(*mapper)
}

// mapperOf is mapper for a file that may not have been read yet. One that cannot be read is empty.
func (v *view) mapperOf(name string) *mapper {
	if m, known := v.mappers.Load(name); known {
		return m.(*mapper)
	}
	file, err := load.ReadText(v.Source, name)
	if err != nil {
		file = &diag.File{Name: name}
	}
	return v.mapper(file)
}

func (v *view) location(at diag.Place) protocol.Location {
	return protocol.Location{URI: v.uri(at.File.Name), Range: v.mapper(at.File).rangeOf(at.Span)}
}

// A file is what can be known of the names in one file, even if it does not parse.
type file struct {
	*mapper
	module  *load.Module
	program *check.Program
	info    *check.Info
}

func (v *view) file(name string) (*file, error) {
	module, err := v.loader.Load(name)
	if err != nil {
		return nil, err
	}
	program := v.checker.Check(module)
	return &file{v.mapper(module.Syntax.Source), module, program, check.NewInfo(program)}, nil
}

// nameAt returns the name that touches an offset, or nil.
func (f *file) nameAt(offset int32) *check.Name {
	for i := range f.info.Names {
		if name := &f.info.Names[i]; name.File == f.program.File.Source && name.Start <= offset && offset <= name.End {
			return name
		}
	}
	return nil
}
