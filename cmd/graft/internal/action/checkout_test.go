package action

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

func TestPathsAreRelativeToTheRepositoryWhereverTheJobWorks(t *testing.T) {
	w := newWorld(t, under("agents", project()))
	p := w.openPull(files{"agents/review.gft": misspelt("Review")})
	for _, c := range []struct{ path, dir string }{{"", "agents"}, {"src", ""}, {"src", "src"}, {"a/b", "a/b/agents"}, {"src", "agents"}} {
		p.Inline = nil
		job := w.onPull(p, "opened")
		w.Checkout(filepath.Join(job.workspace, c.path), job.commit)
		o := job.run(with{"working-directory": c.dir}).exits(1)
		count(t, o.commands("::error file=agents/review.gft,line=4,"), 1)
		has(t, only(t, p.Inline).GetPath(), "agents/review.gft")
	}
}

func TestSeveralCheckoutsNeedAWorkingDirectory(t *testing.T) {
	w := newWorld(t, project())
	job := w.onPull(w.openPull(nil), "opened")
	w.Checkout(filepath.Join(job.workspace, "one"), job.commit)
	w.Checkout(filepath.Join(job.workspace, "two"), job.commit)
	has(t, job.run(nil).exits(2).problem, "working-directory")
	job.run(with{"working-directory": "two"}).exits(0)
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	all := under("agents", project())
	for name, text := range under("elsewhere", project()) {
		all[name] = text + "// elsewhere\n"
	}
	all["agents/linked.gft"] = strings.Replace(pipeline("Linked"), "./shared", "../elsewhere/shared", 1)
	all[".graft.yml"] = "fail-on: error\n"
	w := newWorld(t, all)
	p := w.openPull(files{"elsewhere/shared.gft": library("2k"), ".graft.yml": "fail-on: warning\n"})
	for _, commit := range []string{p.GetMergeCommitSHA(), p.Head.GetSHA()} {
		job := w.onPull(p, "opened")
		w.Checkout(job.workspace, commit, "agents").Git("config", "http."+w.URL+"/.extraheader", githubtest.GitHeader())
		lacks(t, job.run(nil).exits(0).grew("2000").summary, "removed")
		job.run(with{"working-directory": "elsewhere"}).exits(0).grew("1000")
	}
}

func TestEveryKindOfRemoteGivesTheBase(t *testing.T) {
	w := newWorld(t, project())
	p := w.openPull(files{"shared.gft": library("2k")})
	noToken := with{"github-token": ""}
	stored := []string{"config", "http." + w.URL + "/.extraheader", githubtest.GitHeader()}
	withPassword := strings.Replace(w.URL, "//", "//x:"+githubtest.Token+"@", 1) + "/" + githubtest.Repository
	for name, c := range map[string]struct {
		setup  []string
		inputs with
	}{
		"stored credentials and a token":       {stored, nil},
		"stored credentials alone":             {stored, noToken},
		"stored credentials and a wrong token": {stored, with{"github-token": "may-only-comment"}},
		"credentials in the address":           {[]string{"remote", "set-url", "origin", withPassword}, noToken},
		"a local path":                         {[]string{"remote", "set-url", "origin", w.Repo.Dir}, noToken},
		"another name":                         {[]string{"remote", "rename", "origin", "upstream"}, nil},
		"none":                                 {[]string{"remote", "remove", "origin"}, nil},
	} {
		t.Log(name)
		job := w.onPull(p, "opened")
		w.Checkout(job.workspace, job.commit).Git(c.setup...)
		job.run(c.inputs).exits(0).grew("1000")
	}
}

func TestAFullCloneNeedsNoFetch(t *testing.T) {
	w := newWorld(t, project())
	p := w.openPull(files{"shared.gft": library("2k")})
	w.Repo.Commit("main", files{"shared.gft": library("5k")})
	job := w.onPull(p, "opened")
	w.Repo.Git("clone", "--quiet", "--branch", p.Head.GetRef(), w.Repo.Dir, job.workspace)
	w.Repo.Git("-C", job.workspace, "remote", "set-url", "origin", filepath.Join(t.TempDir(), "gone"))
	job.run(with{"github-token": ""}).exits(0).grew("1000")
}

func TestFilesWithoutARepositoryAreJudgedByTheEventsCommits(t *testing.T) {
	w := newWorld(t, under("agents", project()))
	p := w.openPull(files{"agents/shared.gft": library("12k")})
	for _, c := range []struct{ path, dir string }{{"", ""}, {"", "agents"}, {"src", "src"}, {"src", "src/agents"}} {
		job := w.onPull(p, "opened")
		if err := os.RemoveAll(filepath.Join(w.Checkout(filepath.Join(job.workspace, c.path), job.commit).Dir, ".git")); err != nil {
			t.Fatal(err)
		}
		count(t, job.run(with{"working-directory": c.dir}).exits(1).grew("11000").commands("::error file=agents/review.gft"), 1)
		job.run(with{"working-directory": c.dir, "github-token": ""}).exits(2)
		job.event, job.payload = "schedule", []byte("{}")
		has(t, job.run(with{"working-directory": c.dir}).summary, "Review")
	}
}

func TestAForgottenCheckoutIsNotACleanResult(t *testing.T) {
	w := newWorld(t, project())
	job := w.on("workflow_dispatch", w.Repo.Commit("main", files{"review.gft": misspelt("Review")}), nil)
	job.run(nil).exits(1)
	has(t, job.run(with{"github-token": ""}).exits(2).problem, "no git checkout")
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	w := newWorld(t, project())
	var asked, signed atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.Header.Get("Authorization") != "" {
			signed.Add(1)
		}
		http.NotFound(w, r)
	}))
	defer other.Close()
	job := w.onPull(w.openPull(files{"shared.gft": library("2k")}), "opened")
	checkout := w.Checkout(job.workspace, job.commit)
	away := http.Header{"Location": {other.URL + "/" + githubtest.Repository + "/info/refs?service=git-upload-pack"}}

	w.Break(fault{Request: "GET /comments", Status: http.StatusTemporaryRedirect, Header: away})
	job.run(nil).exits(0)
	w.Break(fault{Request: "GET /info/refs", Status: http.StatusFound, Header: away})
	job.run(nil).exits(2)
	checkout.Git("remote", "set-url", "origin", other.URL+"/mirror")
	job.run(nil).exits(2)
	if asked.Load() == 0 || signed.Load() > 0 {
		t.Errorf("the other host got %d requests, %d of them with credentials", asked.Load(), signed.Load())
	}
}

func TestASubmoduleBumpIsChargedToItsImporters(t *testing.T) {
	shared := newWorld(t, files{"shared.gft": library("1k")}).Repo
	w := newWorld(t, files{"review.gft": strings.Replace(pipeline("Review"), "./shared", "./lib/shared", 1)})
	w.Repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "file://"+shared.Dir, "lib")
	w.Repo.Commit("main", nil)
	shared.Commit("main", files{"shared.gft": library("12k")})
	w.Repo.Git("-C", "lib", "pull", "--quiet")
	p := w.openPull(nil)

	judge := func(options ...string) outcome {
		job := w.onPull(p, "opened")
		w.Checkout(job.workspace, job.commit).Git(append([]string{"-c", "protocol.file.allow=always", "submodule", "update", "--init"}, options...)...)
		return job.run(nil)
	}
	judge().exits(1).grew("11000")
	has(t, judge("--depth=1").exits(2).problem, "submodule lib")
}

func TestFetchingTheBaseBringsOnlyWhatDiffers(t *testing.T) {
	all := project()
	for i := range 50 {
		all[fmt.Sprint("notes/", i)] = fmt.Sprint("note ", i)
	}
	w := newWorld(t, all)
	job := w.onPull(w.openPull(files{"shared.gft": library("2k")}), "opened")
	w.Checkout(job.workspace, job.commit).Git("update-ref", "-d", "refs/remotes/origin/checkout")
	h, err := openHistory(t.Context(), new(checkout).in(job.workspace), []remote{{address: "file://" + w.Repo.Dir}})
	if err != nil {
		t.Fatal(err)
	}
	defer h.close()
	if err := h.obtain(t.Context(), w.Repo.Git("rev-parse", "main")); err != nil {
		t.Fatal(err)
	}
	counts, _ := h.scratch.Run(t.Context(), "count-objects", "-v")
	if !regexp.MustCompile(`in-pack: \d\n`).MatchString(counts) {
		t.Errorf("fetched ten objects or more:\n%s", counts)
	}
}
