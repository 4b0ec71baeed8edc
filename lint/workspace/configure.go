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
		case err != nil && w.ConfigName != filepath.ToSlash(filepath.Clean(arg)):
			return fmt.Errorf("the configuration file %s, which is %s from the repository's root: %w", arg, w.ConfigName, err)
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
	text, err := w.ReadSettings(w.ConfigName)
	if err != nil {
		return nil, err
	} else if text == "" {
		return config.Default(), nil
	}
	settings, err := config.Parse(w.ConfigName, text, codes.LevelRanges())
	return settings, w.blameFilter(w.ConfigName, err)
}

// blameFilter replaces a mistake in a commit's settings file with its likely cause, if the file needs a
// git filter that is not set up.
func (w *Workspace) blameFilter(name string, mistake error) error {
	if mistake == nil || w.commit == "" {
		return mistake
	}
	canonical, _ := w.Source.Resolve(name)
	return cmp.Or(w.snapshot.MissingFilter([]string{canonical}), mistake)
}

// ReadSettings returns the text of a file of settings, which is empty if there is no such file.
func (w *Workspace) ReadSettings(name string) (string, error) {
	canonical, err := w.Source.Resolve(name)
	if err != nil && w.absent(name) {
		return "", nil
	} else if err != nil {
		return "", unreadable(name, err)
	}
	file, err := load.ReadText(w.Source, canonical)
	if err != nil {
		return "", unreadable(name, errors.Unwrap(err))
	}
	return file.Text, nil
}

// ConfigAt returns the configuration of a commit, or nil if that has no such file or a mistake in it.
func (w *Workspace) ConfigAt(ctx context.Context, commit string) (*config.Config, error) {
	return settingsAt(ctx, w, commit, func(other *Workspace) (*config.Config, error) {
		if _, err := other.Source.Resolve(other.ConfigName); errors.Is(err, load.ErrMissing) {
			return nil, nil
		}
		return other.ReadConfig()
	})
}

// settingsAt reads a file of settings as a commit has it. One with a mistake gives the zero value.
func settingsAt[T any](ctx context.Context, w *Workspace, commit string, read func(*Workspace) (T, error)) (none T, _ error) {
	other, err := w.atCommit(ctx, commit)
	if err != nil {
		return none, err
	}
	defer other.Close()
	settings, err := read(other)
	if errors.As(err, new(*config.Error)) {
		return none, nil
	}
	return settings, err
}

// unreadable turns an error that is the repository's fault, such as a broken link, into a mistake in the
// file. It leaves I/O errors as they are.
func unreadable(name string, err error) error {
	if load.NoFile(err) || errors.Is(err, load.ErrTooLarge) {
		return &config.Error{File: name, Line: 1, Message: "cannot be read: " + err.Error()}
	}
	return fmt.Errorf("%s: %w", name, err)
}
