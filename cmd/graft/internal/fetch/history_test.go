package fetch

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/git/gittest"
)

func TestFetchingTheBaseBringsOnlyWhatDiffers(t *testing.T) {
	files := map[string]string{}
	for i := range 50 {
		files[fmt.Sprint("notes/", i)] = fmt.Sprint("note ", i)
	}
	origin := gittest.New(t)
	base := origin.Commit(files)
	origin.Commit(map[string]string{"new": "text"})
	checkout := origin.Clone("--depth=1")
	checkout.Git("switch", "--detach") // as in CI, no ref points at the commit
	for _, ref := range []string{"refs/heads/main", "refs/remotes/origin/main"} {
		checkout.Git("update-ref", "-d", ref)
	}
	h, err := Open(t.Context(), git.At(checkout.Root), Origin{})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if err := h.Commit(t.Context(), base); err != nil {
		t.Fatal(err)
	}
	counts, _ := h.temp.Run(t.Context(), "count-objects", "-v")
	if !regexp.MustCompile(`in-pack: [1-9]\n`).MatchString(counts) {
		t.Errorf("fetched no object, or ten or more:\n%s", counts)
	}
}

func TestACheckoutMayUseSHA256(t *testing.T) {
	t.Setenv("GIT_DEFAULT_HASH", "sha256")
	origin := gittest.New(t)
	base := origin.Commit(map[string]string{"a": "1"})
	head := origin.Commit(map[string]string{"a": "2"})
	h, err := Open(t.Context(), git.At(origin.Clone("--depth=1").Root), Origin{})
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if err := h.Commit(t.Context(), base); err != nil || len(base) != 64 {
		t.Fatalf("fetching %s: %v", base, err)
	}
	if got, err := h.MergeBase(t.Context(), base, head); got != base {
		t.Errorf("the merge base is %q (%v), want %s", got, err, base)
	}
}
