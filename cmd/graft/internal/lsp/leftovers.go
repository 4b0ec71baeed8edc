package lsp

// A rename edits sources alone. This file warns of the other places that go by the old name.

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/compiler/run/store"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/config"
)

func (n *renaming) warnOfLeftovers() error {
	n.warnOfStoredMemory()
	n.warnOfCasesAndUsage()
	return n.warnOfSharedMemory()
}

// warnOfCasesAndUsage names the YAML files that describe a changed program and have the old name
// as a word. They may hold it as mere text, so the user decides.
func (n *renaming) warnOfCasesAndUsage() {
	var files []string
	sources := slices.Sorted(maps.Keys(n.affected))
	caseFiles := n.FindCases(sources)
	for _, name := range sources {
		files = append(files, caseFiles(name)...)
	}
	lacksName := func(name string) bool {
		text, _ := n.ReadSettings(name) // `check` and `test` report a file that cannot be read
		return !slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !syntax.InName(r) }), n.old)
	}
	if files = slices.DeleteFunc(files, lacksName); len(files) > 0 {
		n.server.warn(firstOf(files) + " still has `" + n.old + "`; change it to `" + n.new + "` in the cases too, and run `graft test`")
	}
	usage, _ := n.ReadUsage()
	for pipeline := range usage {
		if file, _ := config.SplitPipelineName(pipeline); n.affected[file] != nil {
			if !lacksName(config.UsageFileName) {
				n.server.warn(config.UsageFileName + " still has `" + n.old + "`; change it to `" + n.new + "` there too, or what it says of that name is lost")
			}
			return
		}
	}
}

// firstOf names one of some files, and counts the rest.
func firstOf(files []string) string {
	if len(files) == 1 {
		return files[0]
	}
	return slices.Min(files) + " (and " + diag.Plural(len(files)-1, "other") + ")"
}

// warnOfSharedMemory names the files that stop or start sharing a renamed memory. Memories of one
// name are stored in one file, whichever pipelines declare them.
func (n *renaming) warnOfSharedMemory() error {
	if !n.kinds[check.MemoryDef] || strings.EqualFold(n.old, n.new) {
		return nil
	}
	files, err := n.symbols()
	for _, side := range [...]struct{ name, effect string }{{n.old, "no longer"}, {n.new, "now"}} {
		var others []string
		for name, file := range files {
			if !n.changed[name] && slices.ContainsFunc(file.symbols, func(s symbol) bool { return s.kind == check.MemoryDef && strings.EqualFold(s.name, side.name) }) {
				others = append(others, name)
			}
		}
		if len(others) > 0 {
			n.server.warn(firstOf(others) + " has a memory `" + side.name + "` too, so runs that start in one folder " + side.effect + " share it")
		}
	}
	return err
}

// warnOfStoredMemory tells the user of each stored memory that keeps the old name, as its own or as
// that of a field or a value. Runs keep memories in the folder where they start, so it looks from
// the memory's file up to the root.
func (n *renaming) warnOfStoredMemory() {
	searched := map[string]bool{}
	for _, o := range n.found {
		if o.memory == "" || o.kind == check.StructDef || o.kind == check.MemoryDef && strings.EqualFold(n.old, n.new) {
			continue
		}
		var stored []string
		for dir := o.File.Name; dir != "." && !searched[path.Dir(dir)+"/"+o.memory]; {
			dir = path.Dir(dir)
			searched[dir+"/"+o.memory] = true
			for _, name := range store.StoredMemories(os.DirFS(filepath.Join(n.Root, dir)), o.memory) {
				if file, err := load.ReadText(n.Source, path.Join(dir, name)); o.kind == check.MemoryDef || err != nil || strings.Contains(file.Text, `"`+n.old+`"`) {
					stored = append(stored, path.Join(dir, name))
				}
			}
		}
		if len(stored) == 0 {
			continue
		}
		if where := firstOf(stored); o.kind == check.MemoryDef {
			n.server.warn("the stored memory " + where + " is left behind; to keep it, rename that file to " + strings.ToLower(n.new) + ".json")
		} else {
			n.server.warn("the stored memory " + where + " still has `" + n.old + "`, which runs will no longer use; change it to `" + n.new + "` there too")
		}
	}
}
