// Package fetch gets the commits that a CI checkout lacks. They go into a temporary repository that
// reads the checkout's objects too, so the checkout itself is never changed.
package fetch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/graft-lang/graft-action/lint/git"
)

// A History is a checkout's commits together with those fetched so far. It must be closed.
type History struct {
	// Head is the commit that is checked out, or "" if there is none.
	Head string

	checkout *git.Repo // nil if there is no repository
	origin   Origin
	dir      string
	temp     *git.Repo
	remotes  []remote // found at the first fetch; the one that last worked is first
	failures int      // tries that failed since the last that worked
	shallow  bool     // older commits are missing, so a fetch must say how far back to go
	partial  bool     // the contents of files are fetched only when they are needed

	present map[string]bool // the commits that are known to be here
}

// Open returns the history of a checkout, which may be nil.
func Open(ctx context.Context, checkout *git.Repo, origin Origin) (*History, error) {
	dir, err := os.MkdirTemp("", "graft-")
	if err != nil {
		return nil, err
	}
	// Without GIT_NO_LAZY_FETCH, asking whether a commit is here would fetch it and all its ancestors.
	// LC_ALL keeps git's messages in English, for fetch to read.
	temp := configure(git.At(dir), fetchSettings).With("GIT_DIR="+dir, "GIT_NO_LAZY_FETCH=1", "LC_ALL=C")
	h := &History{checkout: checkout, origin: origin, dir: dir, temp: temp, shallow: true, present: map[string]bool{}}
	if checkout == nil {
		_, err = temp.Run(ctx, "init", "--bare", "--template=")
	} else {
		err = h.shareObjects(ctx)
	}
	if err != nil {
		h.Close()
		return nil, err
	}
	return h, nil
}

// fetchSettings keep a fetch from touching other files, and from waiting for ever.
var fetchSettings = []setting{
	{"maintenance.auto", "false"}, {"gc.auto", "0"}, {"fetch.writeCommitGraph", "false"},
	{"fetch.unpackLimit", "1"}, // unpacking would touch the objects that the checkout has too
	{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "60"},
}

// shareObjects sets up the temporary repository to see all that the checkout has.
func (h *History) shareObjects(ctx context.Context) error {
	out, err := h.checkout.Run(ctx, "rev-parse", "--show-object-format", "--git-common-dir", "--revs-only", "HEAD")
	if err != nil {
		return err
	}
	format, out, _ := strings.Cut(out, "\n")
	var gitDir string
	if gitDir, h.Head, _ = strings.Cut(out, "\n"); !filepath.IsAbs(gitDir) {
		gitDir = filepath.Join(h.checkout.Root, gitDir)
	}
	if err := initBare(h.dir, format); err != nil {
		return err
	}
	h.checkout = h.checkout.WithCachedSettings(ctx)
	h.partial = h.checkout.Partial(ctx)
	boundary, err := os.ReadFile(filepath.Join(gitDir, "shallow"))
	if h.shallow = err == nil; h.shallow {
		err = os.WriteFile(filepath.Join(h.dir, "shallow"), boundary, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(filepath.Join(h.dir, "objects", "info", "alternates"), []byte(filepath.Join(gitDir, "objects")+"\n"), 0o600)
}

// initBare lays out an empty repository as gitrepository-layout(5) describes it. `git init` would
// take longer than any other command of a job that fetches nothing.
func initBare(dir, objectFormat string) error {
	config := "[core]\nbare = true\nrepositoryformatversion = 0\n"
	if objectFormat != "sha1" {
		config = "[core]\nbare = true\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + objectFormat + "\n"
	}
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects", "info"), 0o700),
		os.Mkdir(filepath.Join(dir, "objects", "pack"), 0o700),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	)
}

// Close deletes all that was fetched.
func (h *History) Close() { _ = os.RemoveAll(h.dir) }

// Repo returns the checkout with the fetched commits added. What a partial clone fetches on demand
// goes to the temporary repository too. root is where the files are if there is no checkout.
func (h *History) Repo(ctx context.Context, root string) *git.Repo {
	if h.checkout == nil {
		return git.At(root).With("GIT_DIR=" + h.dir)
	}
	repo := configure(h.checkout, fetchSettings).With("GIT_OBJECT_DIRECTORY=" + filepath.Join(h.dir, "objects"))
	if h.partial && h.connect(ctx) == nil {
		return configure(repo, h.remotes[0].settings)
	}
	return repo
}

// Parents returns a commit's parents, even those that a shallow clone hides.
func (h *History) Parents(ctx context.Context, commit string) (parents []string, err error) {
	object, err := h.temp.Run(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, id)
			h.present[id] = h.present[id] || !h.shallow
		}
	}
	return parents, err
}

// HasPath reports whether a commit has a file or a folder.
func (h *History) HasPath(ctx context.Context, commit, path string) bool {
	_, err := h.temp.Run(ctx, "cat-file", "-e", commit+":"+path)
	return err == nil
}

// MergeBase returns the best common ancestor of two commits. It deepens a shallow history until
// no better one can be hidden in the part that is missing.
func (h *History) MergeBase(ctx context.Context, a, b string) (string, error) {
	const everything = 1<<31 - 1 // git's own depth for a whole history
	for depths := []int{32, 512, 8192, everything}; ; depths = depths[1:] {
		base, err := h.temp.MergeBase(ctx, a, b)
		certain := !h.shallow || len(depths) == 0 || base == a || base == b
		if !certain && base != "" {
			var cutOff string
			cutOff, err = h.temp.Run(ctx, "rev-list", "--max-parents=0", a, b, "^"+base)
			certain = cutOff == ""
		}
		if err == nil && !certain {
			err = h.fetch(ctx, h.depth(depths[0]), a, b)
		}
		switch {
		case err != nil:
			return "", err
		case certain && base == "":
			return "", errors.New("it has no history in common with the head")
		case certain:
			return base, nil
		}
	}
}
