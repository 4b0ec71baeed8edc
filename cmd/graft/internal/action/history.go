package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/git"
)

// A history gets the commits that a checkout lacks. They go into a scratch repository that borrows
// the checkout's objects, so the user's own is left as it was found. It must be closed.
type history struct {
	checkout *checkout
	dir      string
	scratch  *git.Repo
	remotes  []remote // the one that last worked is first
	shallow  bool     // older commits are cut off, so a fetch must say how far back to go
	partial  bool     // files' contents are fetched only when they are needed
}

const (
	fetchTimeout = 10 * time.Minute
	fetchTries   = 3
)

func openHistory(ctx context.Context, c *checkout, remotes []remote) (*history, error) {
	dir, err := os.MkdirTemp("", "graft-")
	if err != nil {
		return nil, err
	}
	// Asking whether a commit is here must not fetch it, with all that came before it.
	scratch := quiet(git.At(dir)).With("GIT_DIR="+dir, "GIT_NO_LAZY_FETCH=1")
	h := &history{checkout: c, dir: dir, scratch: scratch, remotes: remotes, shallow: true}
	if c.repo == nil {
		_, err = scratch.Run(ctx, "init", "--bare", "--template=")
	} else {
		err = h.borrow(ctx, c.repo)
	}
	if err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// quiet keeps a fetch from touching other files, and from waiting for ever.
func quiet(repo *git.Repo) *git.Repo {
	return remote{settings: [][2]string{
		{"maintenance.auto", "false"}, {"gc.auto", "0"}, {"fetch.writeCommitGraph", "false"},
		{"fetch.unpackLimit", "1"}, // unpacking would touch the objects that the checkout has too
		{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "60"},
	}}.configure(repo)
}

func (h *history) borrow(ctx context.Context, repo *git.Repo) error {
	out, err := repo.Run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	format, gitDir, _ := strings.Cut(out, "\n")
	if _, err := h.scratch.Run(ctx, "init", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	promisors, _ := repo.Run(ctx, "config", "--get-regexp", `^(remote\..*\.promisor|extensions\.partialclone)$`)
	h.partial = promisors != ""
	cutOff, err := os.ReadFile(filepath.Join(gitDir, "shallow"))
	if h.shallow = err == nil; h.shallow {
		err = os.WriteFile(filepath.Join(h.dir, "shallow"), cutOff, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = os.WriteFile(filepath.Join(h.dir, "objects", "info", "alternates"), []byte(filepath.Join(gitDir, "objects")+"\n"), 0o600)
	if err != nil || h.partial {
		return err
	}
	// A fetch tells the remote only of what refs lead to. With none, it would send every file again.
	head, err := repo.Commit(ctx, "HEAD")
	if head != "" {
		_, err = h.scratch.Run(ctx, "update-ref", "refs/checkout", head)
	}
	return err
}

func (h *history) close() { _ = os.RemoveAll(h.dir) }

// view returns the checkout as the linter is to see it: with the fetched commits, and with the
// scratch repository to take whatever a partial clone fetches on demand.
func (h *history) view() *git.Repo {
	if h.checkout.repo == nil {
		return git.At(h.checkout.root).With("GIT_DIR=" + h.dir)
	}
	repo := quiet(h.checkout.repo).With("GIT_OBJECT_DIRECTORY=" + filepath.Join(h.dir, "objects"))
	if h.partial && len(h.remotes) > 0 {
		return h.remotes[0].configure(repo)
	}
	return repo
}

// local returns the commit that a revision names in the checkout, or "".
func (h *history) local(ctx context.Context, revision string) string {
	if h.checkout.repo == nil {
		return ""
	}
	id, _ := h.view().With("GIT_NO_LAZY_FETCH=1").Commit(ctx, revision)
	return id
}

// isID reports whether text is the full id of an object.
func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// obtain makes sure that a commit is here. If the remote will not give it by its id, it may be the
// tip of one of the refs.
func (h *history) obtain(ctx context.Context, commit string, refs ...string) error {
	if !isID(commit) {
		return fmt.Errorf("%q is not the id of a commit", commit)
	}
	if id, err := h.scratch.Commit(ctx, commit); id != "" || err != nil {
		return err
	}
	err := h.fetch(ctx, h.depth(1), commit)
	for _, ref := range refs {
		if err != nil {
			if tip, _ := h.tip(ctx, ref); tip == commit {
				return nil
			}
		}
	}
	return err
}

// tip fetches a branch, a tag or a commit, and returns its id.
func (h *history) tip(ctx context.Context, name string) (string, error) {
	if strings.ContainsAny(name, ":*^~ ") {
		return "", fmt.Errorf("%q is not the name of a branch, a tag or a commit", name)
	}
	if err := h.fetch(ctx, h.depth(1), name); err != nil {
		return "", err
	}
	return h.scratch.Commit(ctx, "FETCH_HEAD")
}

func (h *history) depth(commits int) []string {
	if !h.shallow {
		return nil
	}
	return []string{"--depth=" + strconv.Itoa(commits)}
}

func (h *history) fetch(ctx context.Context, options []string, names ...string) error {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	scratch := h.scratch
	if h.partial { // to have a commit is not to have its files, so claim none
		options = append(options, "--filter=blob:none")
		scratch = scratch.WithConfig("fetch.negotiationAlgorithm", "noop")
	}
	args := slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, options, []string{"--", remoteName}, names)
	problem := errors.New("the checkout has no remote to fetch from")
	for i, way := range h.remotes {
		repo := way.configure(scratch).WithConfig("remote."+remoteName+".url", way.address)
		_, err := backoff.Retry(ctx, func() (string, error) {
			out, err := repo.Run(ctx, args...)
			if err != nil && !strings.Contains(err.Error(), "error: 5") && !strings.Contains(err.Error(), "HTTP 5") {
				err = backoff.Permanent(err)
			}
			return out, err
		}, backoff.WithMaxTries(fetchTries))
		if err == nil {
			h.remotes[0], h.remotes[i] = way, h.remotes[0]
			return nil
		} else if i == 0 {
			problem = err
		}
	}
	return problem
}

// parents returns a commit's parents, even those that a shallow clone hides.
func (h *history) parents(ctx context.Context, commit string) (parents []string, err error) {
	object, err := h.scratch.Run(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if id, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, id)
		}
	}
	return parents, err
}

// mergeBase returns the best common ancestor of two commits, fetching ever more history until it is certain.
func (h *history) mergeBase(ctx context.Context, a, b string) (string, error) {
	const everything = 1<<31 - 1 // git's own depth for a whole history
	for _, depth := range []int{32, 512, 8192, everything} {
		if base, certain, err := h.mergeBaseSoFar(ctx, a, b); certain || err != nil {
			return base, err
		}
		if err := h.fetch(ctx, h.depth(depth), a, b); err != nil {
			return "", err
		}
	}
	return h.scratch.MergeBase(ctx, a, b)
}

// mergeBaseSoFar is certain unless the history since the ancestor is cut off somewhere, since a
// better one may lie behind the cut.
func (h *history) mergeBaseSoFar(ctx context.Context, a, b string) (base string, certain bool, err error) {
	if base, err = h.scratch.MergeBase(ctx, a, b); err != nil || !h.shallow || base == a || base == b {
		return base, true, err
	} else if base == "" {
		return "", false, nil
	}
	ends, err := h.scratch.Run(ctx, "rev-list", "--max-parents=0", a, b, "^"+base)
	return base, ends == "", err
}

// fill fetches the source files that a partial clone lacks of some commits, in bulk. Git would
// fetch each by itself when it is read, and reports there what cannot be had.
func (h *history) fill(ctx context.Context, commits ...string) {
	if !h.partial {
		return
	}
	objects, _ := h.scratch.Run(ctx, append([]string{"rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print"}, commits...)...)
	missing := map[string]bool{}
	for object := range strings.FieldsSeq(objects) {
		if id, ok := strings.CutPrefix(object, "?"); ok {
			missing[id] = true
		}
	}
	var wanted []string
	for _, commit := range commits {
		entries, _ := h.scratch.Run(ctx, "ls-tree", "-r", "-z", commit)
		for entry := range strings.SplitSeq(entries, "\x00") { // mode type id, a tab, the name
			if fields := strings.Fields(entry); strings.HasSuffix(entry, load.Extension) && missing[fields[2]] {
				wanted = append(wanted, fields[2])
				delete(missing, fields[2])
			}
		}
	}
	const idsPerCommand = 2000
	for batch := range slices.Chunk(wanted, idsPerCommand) {
		if h.fetch(ctx, []string{"--no-write-fetch-head"}, batch...) != nil {
			return
		}
	}
}
