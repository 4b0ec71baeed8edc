package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/git"
	"github.com/graft-lang/graft-action/lint/git/gittest"
)

type files = map[string]string

func wantNames(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

type tree interface {
	load.Tree
	Close()
}

// read returns the text that a name leads to in a tree.
func read(t *testing.T, tree tree, root, name string) (string, error) {
	t.Cleanup(tree.Close)
	source := load.Confined(tree, root)
	name, err := source.Resolve(name)
	if err != nil {
		return "", err
	}
	data, err := source.Read(name)
	return string(data), err
}

func TestFindStartsNoGit(t *testing.T) {
	r := gittest.New(t)
	r.Commit(files{"a/b/x.gft": "", "hollow/.git/notes": ""})
	linked := filepath.Join(r.Root, "linked")
	r.Git("worktree", "add", "--quiet", linked)
	t.Setenv("PATH", "")
	for dir, want := range map[string]string{".": r.Root, "a/b": r.Root, "hollow": r.Root, "linked/a": linked} {
		if repo := git.Find(filepath.Join(r.Root, dir)); repo == nil || repo.Root != want {
			t.Errorf("from %s: found %v, want %s", dir, repo, want)
		}
	}
	t.Setenv("GIT_CEILING_DIRECTORIES", r.Root)
	if repo := git.Find(filepath.Join(r.Root, "a")); repo != nil {
		t.Errorf("found %s above the ceiling", repo.Root)
	}
}

func TestHookEnvironmentAppliesToItsOwnRepositoryOnly(t *testing.T) {
	own, other := gittest.New(t), gittest.New(t)
	own.Commit(files{"sub/own.gft": ""})
	other.Commit(files{"other.gft": ""})
	own.Write(files{"partial.gft": ""})
	gfttest.Must(git.At(own.Root).With("GIT_INDEX_FILE=.git/next").Run(t.Context(), "add", "partial.gft"))

	t.Chdir(filepath.Join(own.Root, "sub"))
	t.Setenv("GIT_INDEX_FILE", ".git/next")
	t.Setenv("GIT_DIR", filepath.Join(own.Root, ".git"))
	wantNames(t, gfttest.Must(git.Find(own.Root).Index(t.Context())).Files(isSource), "partial.gft")
	wantNames(t, gfttest.Must(git.Find(other.Root).Index(t.Context())).Files(isSource), "other.gft")
}

func TestFiles(t *testing.T) {
	r := gittest.New(t)
	r.Commit(files{"tracked.gft": "", "out/kept.gft": "", "é [1].gft": "", "notes.txt": ""})
	r.Write(files{".gitignore": "out/", "out/ignored.gft": "", "new/untracked.gft": ""})
	wantNames(t, gfttest.Must(git.At(r.Root).WorkTree(t.Context()).Files(isSource)), "new/untracked.gft", "out/kept.gft", "tracked.gft", "é [1].gft")
}

func TestEveryTreeResolvesAlike(t *testing.T) {
	r, library := gittest.New(t), gittest.New(t)
	library.Commit(files{"deep/lib.gft": "in the submodule"})
	r.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.Root, "vendor/lib")
	commit := r.Commit(files{
		"real/lib.gft": "real", "folder.gft/x": "", "huge.gft": strings.Repeat(" ", load.MaxFileSize+1),
		"file.gft": "-> real/lib.gft", "alias": "-> real", "absolute.gft": "-> " + filepath.Join(r.Root, "real/lib.gft"),
		"out.gft": "-> " + filepath.Join(library.Root, "deep/lib.gft"), "head.gft": "-> .git/HEAD",
		"loop.gft": "-> loop.gft", "dangling.gft": "-> nothing",
	})
	repo := git.At(r.Root)
	for kind, tree := range map[string]tree{
		"work tree": repo.WorkTree(t.Context()),
		"index":     gfttest.Must(repo.Index(t.Context())),
		"revision":  gfttest.Must(repo.Revision(t.Context(), commit)),
	} {
		for name, want := range map[string]any{
			"file.gft": "real", "alias/lib.gft": "real", "absolute.gft": "real", "vendor/lib/deep/lib.gft": "in the submodule",
			"out.gft": load.ErrOutside, "head.gft": load.ErrOutside, "../x.gft": load.ErrOutside,
			"loop.gft": load.ErrLinkLoop, "folder.gft": load.ErrFolder, "huge.gft": load.ErrTooLarge,
			"dangling.gft": load.ErrMissing, "Real/lib.gft": load.ErrMissing, "vendor/lib/x.gft": load.ErrMissing,
		} {
			text, err := read(t, tree, r.Root, name)
			if wantErr, _ := want.(error); !errors.Is(err, wantErr) || err == nil && text != want {
				t.Errorf("%s in the %s: got %q, %v; want %v", name, kind, text, err, want)
			}
		}
	}
}

func TestPrefetchReadsMoreThanAPipeHolds(t *testing.T) {
	r := gittest.New(t)
	many := files{}
	for i := range 300 {
		many[strings.Repeat("a", 1+i/20)+string(rune('a'+i%20))+".gft"] = strings.Repeat("x", 1000+i)
	}
	snapshot := gfttest.Must(git.At(r.Root).Revision(t.Context(), r.Commit(many)))
	snapshot.Prefetch(snapshot.Files(isSource))
	snapshot.Close()
	for name, want := range many {
		if got := string(gfttest.Must(snapshot.Read(name))); got != want {
			t.Fatalf("%s has %d bytes, want %d", name, len(got), len(want))
		}
	}
}

func TestSparseCheckoutLacksNothing(t *testing.T) {
	origin := gittest.New(t)
	origin.Commit(files{"app/main.gft": "", "app/deleted.gft": "", "lib/shared.gft": "shared", "lib/link.gft": "-> shared.gft"})
	r := origin.Clone()
	r.Git("sparse-checkout", "set", "app")
	if err := os.Remove(filepath.Join(r.Root, "app/deleted.gft")); err != nil {
		t.Fatal(err)
	}
	tree := git.At(r.Root).WorkTree(t.Context())
	if text, err := read(t, tree, r.Root, "lib/link.gft"); text != "shared" {
		t.Errorf("outside the checkout: got %q, %v", text, err)
	}
	if _, err := read(t, tree, r.Root, "app/deleted.gft"); !errors.Is(err, load.ErrMissing) {
		t.Errorf("a deleted file: got %v", err)
	}
}

func TestBlobThatCannotBeHadIsNotMissing(t *testing.T) {
	origin := gittest.New(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	old := origin.Commit(files{"lib.gft": "old"})
	origin.Commit(files{"lib.gft": "new"})
	r := origin.Clone("--filter=blob:none")
	r.Git("remote", "set-url", "origin", filepath.Join(r.Root, "gone"))
	if _, err := read(t, gfttest.Must(git.At(r.Root).Revision(t.Context(), old)), r.Root, "lib.gft"); err == nil || load.NoFile(err) {
		t.Errorf("got %v, want a failure of git", err)
	}
}

func TestUnmergedFileCannotBeRead(t *testing.T) {
	r := gittest.New(t)
	r.Commit(files{"a.gft": "base"})
	r.Git("branch", "other")
	r.Commit(files{"a.gft": "ours"})
	r.Git("checkout", "--quiet", "other")
	r.Commit(files{"a.gft": "theirs"})
	repo := git.At(r.Root)
	if _, err := repo.Run(t.Context(), "merge", "main"); err == nil {
		t.Fatal("the merge had no conflict")
	}
	index := gfttest.Must(repo.Index(t.Context()))
	wantNames(t, index.Files(isSource), "a.gft")
	if _, err := read(t, index, r.Root, "a.gft"); err == nil || !strings.Contains(err.Error(), "merge conflict") {
		t.Errorf("got %v", err)
	}
}

func TestChangesLeaveTheIndexAlone(t *testing.T) {
	r := gittest.New(t)
	first := r.Commit(files{"committed.gft": "1", "edited.gft": "1", "moved.gft": "1", "same.gft": "1"})
	second := r.Commit(files{"committed.gft": "2"})
	r.Git("mv", "moved.gft", "renamed.gft")
	r.Write(files{"edited.gft": "22", "untracked.gft": ""})
	index := filepath.Join(r.Root, ".git", "index")
	before := string(gfttest.Must(os.ReadFile(index)))

	repo, ctx := git.At(r.Root), t.Context()
	wantNames(t, gfttest.Must(repo.ChangedBetween(ctx, first, second)), "committed.gft")
	wantNames(t, gfttest.Must(repo.ChangedInIndex(ctx, second)), "moved.gft", "renamed.gft")
	wantNames(t, gfttest.Must(repo.ChangedInIndex(ctx, "")), "committed.gft", "edited.gft", "renamed.gft", "same.gft")
	wantNames(t, gfttest.Must(repo.WorkTree(ctx).ChangedSince(ctx, second)), "edited.gft", "moved.gft", "renamed.gft")
	if string(gfttest.Must(os.ReadFile(index))) != before {
		t.Error("the index was rewritten")
	}
}

func TestHistory(t *testing.T) {
	origin := gittest.New(t)
	repo, ctx := git.At(origin.Root), t.Context()
	wantNames(t, []string{gfttest.Must(repo.Commit(ctx, "HEAD")), gfttest.Must(repo.Commit(ctx, "--all")), gfttest.Must(repo.DefaultBranch(ctx))}, "", "", "")
	fork := origin.Commit(nil)
	tip := origin.Commit(files{"a": ""})
	origin.Git("checkout", "--quiet", "-b", "develop", fork)
	branch := origin.Commit(files{"b": ""})
	wantNames(t, []string{gfttest.Must(repo.MergeBase(ctx, tip, branch)), gfttest.Must(repo.DefaultBranch(ctx))}, fork, "main")

	clone := git.At(origin.Clone("--depth=1", "--no-single-branch").Root)
	wantNames(t, []string{gfttest.Must(clone.MergeBase(ctx, tip, branch)), gfttest.Must(clone.DefaultBranch(ctx))}, "", "origin/develop")
	if gfttest.Must(repo.Shallow(ctx)) || !gfttest.Must(clone.Shallow(ctx)) {
		t.Error("only the clone is shallow")
	}
}

func TestSettingsAddUp(t *testing.T) {
	repo := git.At(gittest.New(t).Root).WithConfig("test.key", "one").WithConfig("test.key", "two")
	if got := gfttest.Must(repo.Run(t.Context(), "config", "--get-all", "test.key")); got != "one\ntwo" {
		t.Errorf("got %q", got)
	}
}

func TestFileSystemMonitorIsNotRun(t *testing.T) {
	r := gittest.New(t)
	r.Commit(files{"a.gft": ""})
	r.Git("config", "core.fsmonitor", "touch monitored; false")
	gfttest.Must(git.At(r.Root).WorkTree(t.Context()).Files(isSource))
	if _, err := os.Stat(filepath.Join(r.Root, "monitored")); err == nil {
		t.Error("the repository's monitor ran")
	}
}

func isSource(name string) bool { return strings.HasSuffix(name, ".gft") }

func TestASnapshotReusesOnlyTheSameBytes(t *testing.T) {
	r := gittest.New(t)
	commit := r.Commit(files{"same.gft": "same", "edited.gft": "old", "gone.gft": "gone"})
	r.Write(files{"edited.gft": "new"})
	if err := os.Remove(filepath.Join(r.Root, "gone.gft")); err != nil {
		t.Fatal(err)
	}
	snapshot := gfttest.Must(git.At(r.Root).Revision(t.Context(), commit))
	snapshot.Reuse(load.Disk(r.Root), nil)
	wantNames(t, []string{string(gfttest.Must(snapshot.Read("edited.gft"))), string(gfttest.Must(snapshot.Read("gone.gft")))}, "old", "gone")
	snapshot.Close() // git can give no more
	wantNames(t, []string{string(gfttest.Must(snapshot.Read("same.gft")))}, "same")
}
