package entrypoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/cases"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
	"github.com/graft-lang/graft-action/lint/workspace"
)

// A Recording is a real run that is to become a case.
type Recording = cases.Recording

// A CaseFile is where a new case of an Entry goes.
type CaseFile struct {
	Path       string // from the current folder
	root, name string
}

// CaseFile returns the file for a new case, or the reason why it could not take one with that name.
// Asking before a run saves paying for one that cannot be recorded.
func (e *Entry) CaseFile(caseName string) (*CaseFile, error) {
	w, source := e.analyzer.Workspace, e.selection.Files[0]
	name := workspace.NewCaseFile(source)
	if existing := w.CaseFiles(source); len(existing) > 0 {
		var err error
		if name, err = w.Source.Resolve(existing[0]); err != nil {
			return nil, fmt.Errorf("%s: %w", w.Path(existing[0]), err)
		}
	}
	f := &CaseFile{Path: w.Path(name), root: w.Root, name: name}
	file, err := f.read()
	if err != nil {
		return nil, err
	}
	return f, cases.CheckAppend(file, caseName)
}

// read returns the file as it is now, which is not as the workspace saw it if a long run came between.
func (f *CaseFile) read() (file *diag.File, err error) {
	data, err := os.ReadFile(filepath.Join(f.root, f.name))
	if file = (&diag.File{Name: f.Path}); errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err == nil {
		file.Text, err = load.Decode(data)
	}
	return file, err
}

// Add writes a run as the file's last case. If only the saving fails, it returns the case's text too.
func (f *CaseFile) Add(ctx context.Context, recording *Recording) (item string, err error) {
	if item, err = recording.Case(ctx); err != nil {
		return "", err
	}
	file, err := f.read()
	if err != nil {
		return item, err
	}
	text, err := cases.Append(file, recording.Name, item)
	if err != nil {
		return item, err
	}
	return item, rewrite.Save(f.root, f.name, file.Text, text)
}
