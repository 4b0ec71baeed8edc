package workspace

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/graft-lang/graft-action/lint/config"
)

// UnusedConfiguration describes the configuration that seems meant for some files, but has no
// effect. Each line says what to do.
func (w *Workspace) UnusedConfiguration(files []string) (lines []string) {
	exists := func(name string) bool {
		canonical, err := w.Source.Resolve(name)
		inUse, _ := w.Source.Resolve(w.ConfigName)
		return err == nil && canonical != inUse
	}
	here, _ := w.Name(".")
	if misspelt := ".graft.yaml"; w.ConfigName == config.FileName && exists(misspelt) {
		lines = append(lines, "`"+misspelt+"` is not read: its name must be `"+config.FileName+"`.")
	}
	for _, folder := range foldersOf(append([]string{path.Join(here, config.FileName)}, files...)) {
		if name := path.Join(folder, config.FileName); folder != "." && exists(name) {
			lines = append(lines, fmt.Sprintf("`%s` is not read: only the one at the root is. Move its settings there, under `overrides` if need be, "+
				"or name it with `--config` or the Action's `config`.", name))
		}
	}
	if folder := path.Dir(w.ConfigName); folder != "." {
		all, _ := w.Files()
		for _, glob := range w.Config.GlobsMeantFor(folder, all) {
			lines = append(lines, fmt.Sprintf("`%s` in `%s` matches no file: globs start at the repository's root, so write `%s`.", glob, w.ConfigName, folder+"/"+glob))
		}
	}
	return lines
}

// foldersOf returns the sorted folders that hold some files, directly or not, up to the root.
func foldersOf(files []string) []string {
	folders := map[string]bool{}
	for _, file := range files {
		for folder := path.Dir(file); !folders[folder] && path.Base(folder) != ".."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}
