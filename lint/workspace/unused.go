package workspace

import (
	"fmt"
	"path"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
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
	if misspelt := ".graft-usage.yaml"; exists(misspelt) {
		lines = append(lines, "`"+misspelt+"` is not read: its name must be `"+config.UsageFileName+"`.")
	}
	var unread []string
	for _, folder := range sorted.Folders(append([]string{path.Join(here, config.FileName)}, files...)) {
		if name := path.Join(folder, config.FileName); folder != "." && exists(name) {
			unread = append(unread, name)
		}
	}
	if len(unread) > 0 {
		others := ""
		if len(unread) > 1 {
			others = " The same goes for " + diag.Plural(len(unread)-1, "other") + "."
		}
		lines = append(lines, "`"+unread[0]+"` is not read: only the one at the root is. Move its settings there, under `overrides` if need be, "+
			"or name it with `--config` or the Action's `config`."+others)
	}
	if folder := path.Dir(w.ConfigName); folder != "." {
		all, _ := w.Files()
		for _, glob := range w.Config.GlobsMeantFor(folder, all) {
			lines = append(lines, fmt.Sprintf("`%s` in `%s` matches no file: globs start at the repository's root, so write `%s`.", glob, w.ConfigName, folder+"/"+glob))
		}
	}
	return lines
}
