package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/codes"
	"github.com/graft-lang/graft-action/lint/config"
)

// configure reads the configuration file that a user named, or else the root's.
func (w *Workspace) configure(arg string) (err error) {
	if arg != "" {
		if w.ConfigName, err = w.Name(arg); err != nil || !filepath.IsLocal(w.ConfigName) {
			return w.configureFromDisk(arg)
		}
		switch _, err := w.Source.Resolve(w.ConfigName); {
		case errors.Is(err, load.ErrMissing) && w.staged:
			return w.configureFromDisk(arg)
		case err != nil:
			return fmt.Errorf("the configuration file %s: %w", arg, err)
		}
	}
	w.Config, err = w.ReadConfig()
	return err
}

func (w *Workspace) configureFromDisk(arg string) error {
	w.ConfigName = ""
	data, err := os.ReadFile(absolute(w.dir, arg))
	if err != nil {
		return fmt.Errorf("the configuration file: %w", err)
	}
	text, err := load.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", arg, err)
	}
	w.Config, err = config.Parse(arg, text, codes.LevelRanges())
	return err
}

// ReadConfig returns the configuration that w's own files give: the default if there is no such
// file. A mistake in it is a *config.Error.
func (w *Workspace) ReadConfig() (*config.Config, error) {
	if w.ConfigName == "" {
		return w.Config, nil
	}
	name, err := w.Source.Resolve(w.ConfigName)
	if errors.Is(err, load.ErrMissing) && len(w.Source.Trail(w.ConfigName)) == 1 {
		return config.Default(), nil
	}
	if err != nil {
		return nil, w.unreadableConfig(err)
	}
	file, err := load.ReadText(w.Source, name)
	if err != nil {
		return nil, w.unreadableConfig(errors.Unwrap(err))
	}
	settings, err := config.Parse(w.ConfigName, file.Text, codes.LevelRanges())
	if err != nil && w.commit != "" {
		err = cmp.Or(w.snapshot.MissingFilter([]string{name}), err)
	}
	return settings, err
}

// ConfigAt returns the configuration of a commit, or nil if that has no such file or a mistake in it.
func (w *Workspace) ConfigAt(ctx context.Context, commit string) (*config.Config, error) {
	other, err := w.atRevision(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer other.Close()
	if _, err := other.Source.Resolve(other.ConfigName); errors.Is(err, load.ErrMissing) {
		return nil, nil
	}
	settings, err := other.ReadConfig()
	if mistake := new(config.Error); errors.As(err, &mistake) {
		return nil, nil
	}
	return settings, err
}

// unreadableConfig tells a fault of the repository from a failure to read it.
func (w *Workspace) unreadableConfig(err error) error {
	if load.NoFile(err) || errors.Is(err, load.ErrTooLarge) {
		return &config.Error{File: w.ConfigName, Line: 1, Message: "cannot be read: " + err.Error()}
	}
	return fmt.Errorf("%s: %w", w.ConfigName, err)
}
