package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/parallel"
)

// An index holds what each file on disk imports and declares. A scan lists the files again, and
// reads only those whose size or time has changed.
type index struct {
	dir string

	scanning sync.Mutex
	latest   atomic.Pointer[scan] // nil before the first
	queued   atomic.Bool          // a scan is waiting in the background
}

// A scan is one state of an index. It never changes.
type scan struct {
	files     map[string]*summary
	importers map[string][]string // the direct ones, of each name
	broken    []string            // the files with a syntax error
	took      time.Duration
}

// A summary is what the index knows of one file.
type summary struct {
	size     int64
	modified time.Time // zero if the file was so new that another change could leave its time the same
	broken   bool
	targets  []string
	symbols  []symbol
}

// A symbol is a top-level name.
type symbol struct {
	name      string
	kind      check.DefKind
	at        protocol.Range
	importing string // the name to import in order to use it: for an output, its node's; empty if there is none
}

func summarize(m *mapper, tree *syntax.File) *summary {
	s := &summary{broken: tree.Diagnostics.HasErrors(), targets: load.Targets(m.Name, tree.Imports)}
	s.symbols = make([]symbol, 0, len(tree.Contexts)+len(tree.Memories)+2*len(tree.Nodes)+len(tree.Graphs))
	add := func(name syntax.Ident, kind check.DefKind, importing string) {
		if name.Name != "" { // the clones let go of the file's text
			s.symbols = append(s.symbols, symbol{strings.Clone(name.Name), kind, m.rangeOf(name.Span), strings.Clone(importing)})
		}
	}
	for i := range tree.Contexts {
		add(tree.Contexts[i].Name, check.ContextDef, tree.Contexts[i].Name.Name)
	}
	for i := range tree.Memories {
		add(tree.Memories[i].Name, check.MemoryDef, "")
	}
	for i := range tree.Nodes {
		node := &tree.Nodes[i]
		add(node.Name, check.NodeDef, node.Name.Name)
		add(node.Output, check.OutputDef, node.Name.Name)
	}
	for i := range tree.Graphs {
		add(tree.Graphs[i].Name, check.GraphDef, "")
	}
	return s
}

// coarsestClock is the resolution of modification times on the coarsest file system.
const coarsestClock = 2 * time.Second

// refresh scans the disk for a request that waits for it.
func (x *index) refresh(ctx context.Context) (*scan, error) {
	return x.scan(ctx, runtime.GOMAXPROCS(0), func(int) {})
}

// scan brings the index up to date. It calls listed as soon as it knows the number of files.
func (x *index) scan(ctx context.Context, cores int, listed func(files int)) (*scan, error) {
	x.scanning.Lock()
	defer x.scanning.Unlock()
	start := time.Now()
	w, _, err := openDisk(ctx, x.dir)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	names, _ := w.Files() // ReverseIndex reports the error, if it matters
	listed(len(names))
	var known map[string]*summary
	if last := x.latest.Load(); last != nil {
		known = last.files
	}
	var parser syntax.Parser
	summaries := make([]*summary, len(names))
	err = parallel.ForCores(ctx, cores, len(names), func(i int) error {
		runtime.Gosched() // on one core, a keystroke would else wait for the end of a time slice
		info, err := os.Lstat(filepath.Join(w.Root, names[i]))
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		if old := known[names[i]]; old != nil && old.size == info.Size() && old.modified.Equal(info.ModTime()) {
			summaries[i] = old
		} else if text, err := load.ReadText(w.Source, names[i]); err == nil {
			parser.Borrow(text, func(tree *syntax.File) { summaries[i] = summarize(&mapper{File: text}, tree) })
			if summaries[i].size = info.Size(); start.Sub(info.ModTime()).Abs() > coarsestClock {
				summaries[i].modified = info.ModTime()
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	next := &scan{files: make(map[string]*summary, len(names))}
	var read []string
	for i, s := range summaries {
		if s != nil {
			next.files[names[i]], read = s, append(read, names[i])
			if s.broken {
				next.broken = append(next.broken, names[i])
			}
		}
	}
	w.RecordImports(read, func(i int) []string { return next.files[read[i]].targets })
	if next.importers, err = w.ReverseIndex(ctx, nil); err != nil {
		return nil, err
	}
	next.took = time.Since(start)
	x.latest.Store(next)
	return next, nil
}

// fewFiles is the size of a repository whose first scan does not hold up the first findings for long.
const fewFiles = 1000

// refreshSoon scans in the background, and tells the server if any file's importers have changed.
// The channel yields when the scan has ended, or has listed more than fewFiles. It is nil if a scan
// is under way already.
func (x *index) refreshSoon(s *server) <-chan error {
	if x.queued.Swap(true) {
		return nil
	}
	last, waited := x.latest.Load(), make(chan error, 2)
	go s.protect(func() {
		if last != nil {
			select {
			case <-time.After(20 * last.took): // however fast one types, scans take a twentieth of the time
			case <-s.ctx.Done():
			}
		}
		cores := max(runtime.GOMAXPROCS(0)-1, 1) // one stays free for keystrokes
		next, err := x.scan(s.ctx, cores, func(files int) {
			if files > fewFiles {
				waited <- nil
			}
		})
		x.queued.Store(false)
		waited <- err
		if s.logError(err); err == nil && (last == nil || !maps.EqualFunc(last.importers, next.importers, sameNames)) {
			select {
			case s.indexed <- struct{}{}:
			default:
			}
		}
	})
	return waited
}

func sameNames(a, b []string) bool {
	return len(a) == len(b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// likelyImporters gives the importers of some files from the last scan, so that no keystroke waits
// for the disk. It returns nil while the first scan of a large repository is still running.
func (v *view) likelyImporters(_ context.Context, names []string) (map[string][]string, error) {
	last := v.index.latest.Load()
	var waited <-chan error
	if last == nil || !v.server.polling {
		waited = v.index.refreshSoon(v.server)
	}
	if last == nil {
		var err error
		if waited != nil {
			select {
			case err = <-waited:
			case <-time.After(time.Second):
			}
		}
		if last = v.index.latest.Load(); last == nil {
			return nil, err
		}
	}
	importers := map[string][]string{}
	for _, name := range names {
		importers[name] = v.existing(v.importers(last, name))
	}
	return importers, nil
}

// importers returns the files that may import a file: those that do on disk, and the open ones.
func (v *view) importers(from *scan, name string) []string {
	return slices.AppendSeq(slices.Clone(from.importers[name]), maps.Keys(v.open))
}

// existing returns the names that are still those of files.
func (v *view) existing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !v.Holds(name) })
}

// symbols returns the top-level names of every file, by file, as they are now.
func (v *view) symbols() (map[string]*summary, error) {
	now, err := v.index.refresh(v.ctx)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(now.files)
	for name := range v.open {
		m := v.mapperOf(name)
		files[name] = summarize(m, syntax.Parse(m.File))
	}
	return files, nil
}
