package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/lint/workspace"
)

const timeout = 10 * time.Minute

// ErrGone says that the remote answered, and has no such commit or ref.
var ErrGone = errors.New("no such commit")

// Commit fetches a commit unless it is here. If the remote refuses to send a commit by its id, the
// refs are tried, in case one of them points at it.
func (h *History) Commit(ctx context.Context, id string, refs ...string) error {
	if !isID(id) {
		return fmt.Errorf("%q is not the id of a commit", id)
	}
	if h.present[id] {
		return nil
	}
	if found, err := h.temp.Commit(ctx, id); found != "" || err != nil {
		h.present[id] = found != ""
		return err
	}
	err := h.fetch(ctx, h.depth(1), id)
	if err != nil && slices.ContainsFunc(refs, func(ref string) bool { tip, _ := h.tip(ctx, ref); return tip == id }) {
		return nil
	}
	return err
}

// Branch fetches a branch and returns its commit. If that fails, the checkout's copy is used.
func (h *History) Branch(ctx context.Context, name string) (string, error) {
	return h.tip(ctx, "refs/heads/"+name, "refs/remotes/origin/"+name)
}

// Resolve fetches a revision that a user typed: a branch, a tag, an id, or a form such as HEAD~2,
// which counts back from head.
func (h *History) Resolve(ctx context.Context, revision, head string) (string, error) {
	if isID(revision) {
		return revision, h.Commit(ctx, revision)
	}
	steps, relative := strings.CutPrefix(revision, "HEAD")
	if !relative || strings.Trim(steps, "~^0123456789") != "" {
		name := strings.TrimPrefix(revision, "origin/")
		if id, err := h.Branch(ctx, name); err == nil { // git would prefer a tag of that name
			return id, nil
		}
		return h.tip(ctx, name, revision)
	}
	const maxSteps = 100
	id, _ := h.temp.Commit(ctx, head+steps)
	if id == "" && h.fetch(ctx, h.depth(maxSteps), head) == nil {
		id, _ = h.temp.Commit(ctx, head+steps)
	}
	if id == "" {
		return "", ErrGone
	}
	return id, nil
}

// tip fetches a ref and returns its commit. If that fails, it looks up the local names in the checkout.
func (h *History) tip(ctx context.Context, ref string, local ...string) (string, error) {
	err := fmt.Errorf("%q is not the name of a branch, a tag or a commit", ref)
	if !strings.ContainsAny(ref, ":*^~ ") {
		if err = h.fetch(ctx, h.depth(1), ref); err == nil {
			id, err := h.temp.Commit(ctx, "FETCH_HEAD")
			if id == "" {
				err = cmp.Or(err, ErrGone)
			}
			return id, err
		}
	}
	for _, name := range local {
		if h.checkout != nil {
			if id, _ := h.Repo(ctx, "").With("GIT_NO_LAZY_FETCH=1").Commit(ctx, name); id != "" {
				return id, nil
			}
		}
	}
	return "", err
}

// Sources fetches the .gft files and cases of some commits that a partial clone lacks. Reading them would
// fetch them too, but with one try at one remote. A failure is left for the read to report.
func (h *History) Sources(ctx context.Context, commits ...string) {
	if !h.partial {
		return
	}
	missing := h.temp.MissingObjects(ctx, commits...)
	var wanted []string
	for _, commit := range commits {
		entries, _ := h.temp.Run(ctx, "ls-tree", "-r", "-z", commit)
		for entry := range strings.SplitSeq(entries, "\x00") { // mode type id, a tab, the name
			if fields := strings.Fields(entry); workspace.IsSource(workspace.SourceOf(entry)) && missing[fields[2]] {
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

func isID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func (h *History) depth(commits int) []string {
	if !h.shallow {
		return nil
	}
	return []string{"--depth=" + strconv.Itoa(commits)}
}

// connect prepares for the first fetch.
func (h *History) connect(ctx context.Context) (err error) {
	if h.remotes != nil {
		return nil
	}
	if h.remotes = findRemotes(ctx, h.checkout, h.origin); h.remotes == nil {
		return errors.New("the checkout has no remote to fetch from")
	}
	// Git tells the remote only about commits that a ref points at. With no ref, it would be sent every file again.
	if h.Head != "" && !h.partial {
		_, err = h.temp.Run(ctx, "update-ref", "refs/checkout", h.Head)
	}
	return err
}

// fetch tries each remote in turn, and returns the first one's error if all fail. Git does not say
// whether a failure is temporary, so it tries again after any, unless the remote lacks what was asked for.
func (h *History) fetch(ctx context.Context, options []string, names ...string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := h.connect(ctx); err != nil {
		return err
	}
	temp := h.temp
	if h.partial { // the remote would leave out the files of commits that we have, and we may lack those
		options = append(options, "--filter=blob:none")
		temp = temp.WithConfig("fetch.negotiationAlgorithm", "noop")
	}
	args := slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, options, []string{"--", remoteName}, names)
	for {
		var failure error
		for i, remote := range h.remotes {
			_, err := configure(temp, remote.settings).WithConfig("remote."+remoteName+".url", remote.url).Run(ctx, args...)
			if err == nil {
				h.remotes[0], h.remotes[i], h.failures = remote, h.remotes[0], 0
				return nil
			} else if said := err.Error(); strings.Contains(said, "not our ref") || strings.Contains(said, "find remote ref") {
				return fmt.Errorf("%w: %w", ErrGone, err)
			}
			failure = cmp.Or(failure, err)
		}
		if h.failures == len(h.origin.Pauses) || ctx.Err() != nil {
			return failure
		}
		time.Sleep(h.origin.Pauses[h.failures])
		h.failures++
	}
}
