package lint

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// An Analyzer gives the analysis of each file of a workspace. It takes the files not to change, so
// after an edit make a new one. It is safe for concurrent use.
//
// By default a file with a graph is analyzed in memory that the next file reuses, and only its
// results are copied out. File and Keep hold on to it instead, so that it is analyzed just once.
type Analyzer struct {
	*workspace.Workspace
	// Keep, if not nil, reports whether a file will be needed again. It is heeded up to maxKept.
	Keep func(*load.Module) bool
	// Visit, if not nil, is lent each batch of files that a check or a dry run has analyzed, as BorrowAll
	// lends them. It is called concurrently.
	Visit func([]*File)
	// FindImporters returns the direct importers of at least some files. If it returns nil because it
	// cannot tell yet, the findings that depend on them are left out.
	FindImporters func(ctx context.Context, files []string) (map[string][]string, error)
	// NoAdvice leaves the advice out of the figures.
	NoAdvice bool
	// NoNodes leaves each graph's nodes out of the figures, unless limits need them.
	NoNodes bool
	// OnlyTotals leaves each graph's nodes, advice and mean run out of a Check. File.Graphs is as usual.
	OnlyTotals bool
	// Usage returns the workspace's usage file, which it reads once.
	Usage func() (config.Usage, error)

	loader   *load.Loader
	checker  check.Checker
	kept     sync.Map     // canonical name → *File
	keptText atomic.Int64 // bytes of the batches in which Keep has asked for a file
	uses     sync.Map     // use → true, for those that the analyzed files make

	mu       sync.Mutex
	analyzed []string
}

// maxKept is how many bytes of source are kept because they will be needed again. An analysis takes
// about ten times the memory of its text, and holding thousands is slower than making them twice.
var maxKept int64 = 256 << 10

// NewAnalyzer returns an Analyzer that has analyzed nothing yet.
func NewAnalyzer(w *workspace.Workspace) *Analyzer {
	return &Analyzer{Workspace: w, FindImporters: w.ReverseIndex, Usage: sync.OnceValues(w.ReadUsage), loader: load.NewLoader(w.Source)}
}

// A File is one file's analysis, whether or not the file is valid. Its figures are worked out when
// they are first asked for. Its findings also depend on its importers, so Analyzer.Check gives those.
type File struct {
	Module  *load.Module
	Program *check.Program

	analyzer *Analyzer
	keep     bool // it must outlive its loan
	flow     *flow.Analysis
	prices   budget.Prices
	once     sync.Once
	estimate *budget.Estimate
	listing  sync.Once
	graphs   []result.Graph
}

// File returns the analysis of a file, given its canonical name, and keeps it.
func (a *Analyzer) File(name string) (file *File, err error) {
	err = a.Borrow(name, func(f *File) bool {
		file = f
		return true
	})
	return file, err
}

// Borrow calls use with a file's analysis. Unless use returns true, no pointer into it may outlive the call.
func (a *Analyzer) Borrow(name string, use func(*File) (keep bool)) error {
	return a.BorrowAll([]string{name}, func(files []*File) {
		if file := files[0]; use(file) && !file.keep { // other goroutines may be reading one that is kept already
			file.keep = true
		}
	})
}

// BorrowAll is Borrow for a batch, which is quicker. No pointer into a file may outlive the call. The files
// share their memory, so to hold on to one of them, ask for it again with Borrow or File.
func (a *Analyzer) BorrowAll(names []string, use func([]*File)) error {
	files := make([]*File, len(names))
	fresh, places := make([]string, 0, len(names)), make([]int, 0, len(names))
	for i, name := range names {
		if file, ok := a.kept.Load(name); ok {
			files[i] = file.(*File)
		} else {
			fresh, places = append(fresh, name), append(places, i)
		}
	}
	return a.checker.Borrow(a.loader, fresh, func(loans []check.Loan) {
		for k, loan := range loans {
			onPhase(a.Workspace, "check", fresh[k])
			files[places[k]] = &File{Module: loan.Module, Program: loan.Program, flow: flow.Check(loan.Program), analyzer: a, prices: a.Config.Prices}
			a.recordUses(files[places[k]])
		}
		a.recordAnalyzed(fresh)
		use(files)
		hasRoom := sync.OnceValue(func() bool { return a.reserve(loans) })
		for k := range loans {
			file := files[places[k]]
			// The loader holds on to a file without a graph in any case.
			loans[k].Keep = file.keep || len(file.Program.File.Graphs) == 0 || a.Keep != nil && a.Keep(file.Module) && hasRoom()
			if loans[k].Keep {
				file.keep = true
				a.kept.Store(fresh[k], file)
			} else if file.estimate != nil {
				file.estimate.Release()
			}
		}
	})
}

// reserve counts a batch as kept, and reports whether there was still room before it. All its files
// count, since keeping one keeps the memory of all.
func (a *Analyzer) reserve(batch []check.Loan) bool {
	var size int64
	for _, loan := range batch {
		size += int64(len(loan.Program.File.Source.Text))
	}
	return a.keptText.Add(size)-size < maxKept
}

// onPhase is given each phase and the name of its file, so that tests can count the work.
var onPhase = func(*workspace.Workspace, string, string) {}

// Estimate returns the file's estimate, or nil if an error takes its figures away.
func (f *File) Estimate() *budget.Estimate {
	f.once.Do(func() {
		if f.Program.Valid() {
			onPhase(f.analyzer.Workspace, "estimate", f.Module.Name())
			f.estimate = budget.Of(f.Program, f.flow.Loops, f.prices)
		}
	})
	if f.estimate == nil || f.estimate.Diagnostics.HasErrors() {
		return nil
	}
	return f.estimate
}

// Withheld reports whether the file would have figures but for an error, here or in a library.
func (f *File) Withheld() bool {
	return (len(f.Program.File.Graphs) > 0 || f.Program.File.Diagnostics.HasErrors()) && f.Estimate() == nil
}

// Graphs returns the figures of the file's graphs, if it has any.
func (f *File) Graphs() []result.Graph {
	f.listing.Do(func() {
		if estimate := f.Estimate(); estimate != nil {
			onPhase(f.analyzer.Workspace, "figures", f.Module.Name())
			f.graphs = graphsOf(f.Program, estimate, !f.analyzer.NoNodes || f.analyzer.Config.HasLimits())
			if !f.analyzer.NoAdvice {
				addAdvice(f.graphs, f.Program, estimate)
			}
		}
	})
	return f.graphs
}

// Priced returns the same file with its costs at other prices.
func (f *File) Priced(prices budget.Prices) *File {
	return &File{Module: f.Module, Program: f.Program, flow: f.flow, analyzer: f.analyzer, prices: prices}
}
