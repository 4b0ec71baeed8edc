package usage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
	"github.com/graft-lang/graft-action/lint/parallel"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// maxRecordSize is that of a run with some 200,000 calls.
const maxRecordSize = 64 << 20

// A recordFile is a file that should hold a record.
type recordFile struct {
	path string // absolute
	base string // the folder at which a Local record's pipeline starts; empty if the run was made elsewhere
}

// findRecords lists the files in each folder of records in the workspace, and in some other folders.
func findRecords(w *workspace.Workspace, selection workspace.Selection, others []string) (files []recordFile, _ error) {
	add := func(folder, base string) error {
		return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && path.Ext(name) == record.Extension {
				files = append(files, recordFile{filepath.Join(folder, name), base})
			}
			return err
		})
	}
	// Outside git, a selected file may lie above the root.
	for _, base := range sorted.Set(append(workFolders(w.Root), sorted.Folders(selection.Files)...)) {
		folder := filepath.Join(w.Root, base, record.Folder)
		if _, err := os.Stat(folder); err != nil {
			continue
		}
		if err := add(folder, base); err != nil {
			return nil, fmt.Errorf("%s: %w", w.Path(path.Join(base, record.Folder)), err)
		}
	}
	for _, folder := range others {
		if err := add(w.RealPath(folder), ""); err != nil {
			return nil, fmt.Errorf("--records %s: %w", folder, errors.Unwrap(err))
		}
	}
	return files, nil
}

// workFolders returns the names of the folders that hold a .graft. It leaves out other repositories,
// whose records name files from their own roots.
func workFolders(root string) (names []string) {
	for pending := []string{"."}; len(pending) > 0; pending = pending[1:] {
		entries, _ := os.ReadDir(filepath.Join(root, pending[0])) // one that cannot be read is not the user's
		if pending[0] != "." && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) {
			continue
		}
		for _, entry := range entries {
			switch name := entry.Name(); {
			case name == path.Dir(record.Folder):
				names = append(names, pending[0])
			case entry.IsDir() && name != ".git" && name != "node_modules":
				pending = append(pending, path.Join(pending[0], name))
			}
		}
	}
	return names
}

// readRecords returns the runs of each pipeline, oldest first, and a line for each file that it passes
// over. Of several records of one run, the latest counts.
func readRecords(ctx context.Context, w *workspace.Workspace, files []recordFile) (runs map[string][]*record.Run, notices []string, err error) {
	records, problems := make([]*record.Run, len(files)), make([]error, len(files))
	sources := sync.OnceValue(func() map[string][]string { // by their base names
		byBase := map[string][]string{}
		names, _ := w.Files() // without them, the record is passed over
		for _, name := range names {
			byBase[path.Base(name)] = append(byBase[path.Base(name)], name)
		}
		return byBase
	})
	err = parallel.For(ctx, len(files), func(i int) error {
		if records[i], problems[i] = files[i].read(); problems[i] == nil && records[i].Local {
			records[i].Pipeline, problems[i] = files[i].pipelineOf(records[i], sources)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	latest := map[string]*record.Run{}
	for i, r := range records {
		if problems[i] != nil {
			name, _ := filepath.Rel(w.Root, files[i].path)
			notices = append(notices, fmt.Sprintf("%s is passed over: %v", w.Path(filepath.ToSlash(name)), problems[i]))
		} else if other := latest[r.ID]; other == nil || r.Time.After(other.Time) {
			latest[r.ID] = r
		}
	}
	runs = map[string][]*record.Run{}
	for _, r := range latest {
		runs[r.Pipeline] = append(runs[r.Pipeline], r)
	}
	for _, list := range runs {
		slices.SortFunc(list, func(a, b *record.Run) int { return strings.Compare(a.ID, b.ID) })
	}
	return runs, sorted.Set(notices), nil
}

func (f recordFile) read() (*record.Run, error) {
	if info, err := os.Stat(f.path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxRecordSize) {
		return nil, errors.New("it is not a plain file of at most 64 MiB")
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return record.Parse(data)
}

// pipelineOf names, from the repository's root, the pipeline of a run that was made outside a repository.
// If it was made elsewhere, as in a container, its file is the one that shares the longest end of its path.
func (f recordFile) pipelineOf(r *record.Run, sources func() map[string][]string) (string, error) {
	file, graph := config.SplitPipelineName(r.Pipeline)
	if f.base != "" {
		return config.PipelineName(path.Join(f.base, file), graph), nil
	}
	end := path.Join("/", file) // without any `..` at its start
	matches, longest := []string{file}, 0
	for _, source := range sources()[path.Base(file)] {
		switch shared := min(len(end), len("/"+source)); {
		case !strings.HasSuffix("/"+source, end[len(end)-shared:]), shared < longest:
		case shared == longest:
			matches = append(matches, source)
		default:
			matches, longest = []string{source}, shared
		}
	}
	if len(matches) > 1 {
		return "", fmt.Errorf("its `%s` could be `%s` or `%s`; move it to %s in the folder where such a run starts", file, matches[0], matches[1], record.Folder)
	}
	return config.PipelineName(matches[0], graph), nil
}
