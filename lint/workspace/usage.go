package workspace

import (
	"context"
	"sync"

	"github.com/graft-lang/graft-action/lint/config"
)

// ReadUsage returns the entries of the usage file, if there is one. A mistake in it is a *config.Error.
func (w *Workspace) ReadUsage() (config.Usage, error) { return w.readUsage(config.ParseUsage) }

// UsageOf returns a ReadUsage for a command on some named files; see config.ParseUsageOf.
func (w *Workspace) UsageOf(files []string) func() (config.Usage, error) {
	return sync.OnceValues(func() (config.Usage, error) {
		return w.readUsage(func(text string) (config.Usage, error) { return config.ParseUsageOf(text, files) })
	})
}

func (w *Workspace) readUsage(parse func(string) (config.Usage, error)) (config.Usage, error) {
	text, err := w.ReadSettings(config.UsageFileName)
	if text == "" {
		return nil, err
	}
	usage, err := parse(text)
	return usage, w.blameFilter(config.UsageFileName, err)
}

// UsageAt returns the entries of a commit's usage file. One with a mistake has none.
func (w *Workspace) UsageAt(ctx context.Context, commit string) (config.Usage, error) {
	return settingsAt(ctx, w, commit, (*Workspace).ReadUsage)
}
