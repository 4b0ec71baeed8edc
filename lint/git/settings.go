package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// symlinksOff reports whether git checks out each symbolic link as a file that holds its target, as
// on Windows. It starts git only if some configuration mentions the setting.
func (r *Repo) symlinksOff(ctx context.Context) bool {
	common, _ := os.ReadFile(filepath.Join(r.gitDir, "commondir")) // of a linked work tree
	shared := strings.TrimSpace(string(common))
	if !filepath.IsAbs(shared) {
		shared = filepath.Join(r.gitDir, shared)
	}
	home, _ := os.UserHomeDir()
	mentions := func(text string) bool { return strings.Contains(strings.ToLower(text), "symlinks") }
	mentioned := slices.ContainsFunc(r.env, func(setting string) bool { return strings.HasPrefix(setting, "GIT_CONFIG") && mentions(setting) })
	for _, name := range []string{
		filepath.Join(shared, "config"), cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"), "/etc/gitconfig",
	} {
		text, _ := os.ReadFile(name)
		mentioned = mentioned || mentions(string(text))
	}
	if !mentioned {
		return false
	}
	value, _ := r.query(ctx, "config", "--type=bool", "core.symlinks")
	return value == "false"
}

// readSettings are those that change how a file is read from git.
type readSettings struct {
	partial bool            // the clone fetches the contents of files only when they are needed
	filters map[string]bool // those that change a file when it is checked out
}

// WithCachedSettings returns r for a short job, during which git's configuration does not change.
// It reads that once, and not for each snapshot.
func (r *Repo) WithCachedSettings(ctx context.Context) *Repo {
	with := *r
	with.settings = sync.OnceValues(func() (readSettings, error) { return r.readSettings(ctx) })
	return &with
}

// Partial reports whether r is a partial clone.
func (r *Repo) Partial(ctx context.Context) bool {
	settings, _ := r.readSettings(ctx) // reading a file reports the error
	return settings.partial
}

func (r *Repo) readSettings(ctx context.Context) (readSettings, error) {
	if r.settings != nil {
		return r.settings()
	}
	keys, err := r.query(ctx, "config", "--name-only", "--get-regexp", `^(filter\..*\.(smudge|process)|remote\..*\.promisor|extensions\.partialclone)$`)
	settings := readSettings{filters: map[string]bool{}}
	for key := range strings.Lines(keys) {
		if rest, isFilter := strings.CutPrefix(key, "filter."); isFilter {
			settings.filters[rest[:strings.LastIndexByte(rest, '.')]] = true
		} else {
			settings.partial = true
		}
	}
	return settings, err
}
