package workspace

import (
	"context"
	"errors"

	"github.com/graft-lang/graft-action/lint/config"
)

// ReadUsage returns the entries of the usage file, if there is one. A mistake in it is a *config.Error.
func (w *Workspace) ReadUsage() (config.Usage, error) {
	text, err := w.ReadSettings(config.UsageFileName)
	if text == "" {
		return nil, err
	}
	usage, err := config.ParseUsage(text)
	return usage, w.blameFilter(config.UsageFileName, err)
}

// UsageAt returns the entries of a commit's usage file. One with a mistake has none.
func (w *Workspace) UsageAt(ctx context.Context, commit string) (config.Usage, error) {
	other, err := w.atCommit(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer other.Close()
	usage, err := other.ReadUsage()
	if errors.As(err, new(*config.Error)) {
		return nil, nil
	}
	return usage, err
}
