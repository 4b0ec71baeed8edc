package action

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

func TestPathsAreRelativeToTheRepositoryWhereverTheJobWorks(t *testing.T) {
	f := setup(t, under("agents", project()))
	p := f.openPull(files{"agents/review.gft": misspelt("Review")})
	for _, c := range []struct{ path, dir string }{{"", "agents"}, {"src", ""}, {"src", "src"}, {"a/b", "a/b/agents"}, {"src", "agents"}} {
		p.Inline = nil
		job := f.onPull(p, "opened")
		f.Clone(filepath.Join(job.workspace, c.path), job.commit)
		o := job.run(with{"working-directory": c.dir}).exits(1)
		count(t, o.commands("::error file=agents/review.gft,line=4,"), 1)
		has(t, only(t, p.Inline).GetPath(), "agents/review.gft")
	}
}

func TestSeveralCheckoutsNeedAWorkingDirectory(t *testing.T) {
	f := setup(t, project())
	job := f.onPull(f.openPull(nil), "opened")
	f.Checkout(filepath.Join(job.workspace, "one"), job.commit)
	f.Checkout(filepath.Join(job.workspace, "two"), job.commit)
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
	f := setup(t, all)
	p := f.openPull(files{"elsewhere/shared.gft": library("2k"), ".graft.yml": "fail-on: warning\n"})
	for _, commit := range []string{p.GetMergeCommitSHA(), p.Head.GetSHA()} {
		job := f.onPull(p, "opened")
		f.Checkout(job.workspace, commit, "agents").Git("config", "http."+f.URL+"/.extraheader", githubtest.GitHeader())
		lacks(t, job.run(nil).exits(0).grew("2000").summary, "removed")
		job.run(with{"working-directory": "elsewhere"}).exits(0).grew("1000")
	}
}

func TestEveryKindOfRemoteGivesTheBase(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	noToken := with{"github-token": ""}
	stored := []string{"config", "http." + f.URL + "/.extraheader", githubtest.GitHeader()}
	withPassword := strings.Replace(f.URL, "//", "//x:"+githubtest.Token+"@", 1) + "/" + githubtest.Repository
	for name, c := range map[string]struct {
		setup  []string
		inputs with
	}{
		"stored credentials and a token":       {stored, nil},
		"stored credentials alone":             {stored, noToken},
		"stored credentials and a wrong token": {stored, with{"github-token": "may-only-comment"}},
		"credentials in the address":           {[]string{"remote", "set-url", "origin", withPassword}, noToken},
		"a local path":                         {[]string{"remote", "set-url", "origin", f.Repo.Dir}, noToken},
		"another name":                         {[]string{"remote", "rename", "origin", "upstream"}, nil},
		"none":                                 {[]string{"remote", "remove", "origin"}, nil},
	} {
		t.Log(name)
		job := f.onPull(p, "opened")
		f.Checkout(job.workspace, job.commit).Git(c.setup...)
		job.run(c.inputs).exits(0).grew("1000")
	}
}

func TestAFullCloneNeedsNoFetch(t *testing.T) {
	f := setup(t, project())
	p := f.openPull(files{"shared.gft": library("2k")})
	f.Repo.Commit("main", files{"shared.gft": library("5k")})
	job := f.onPull(p, "opened")
	f.Repo.Git("clone", "--quiet", "--branch", p.Head.GetRef(), f.Repo.Dir, job.workspace)
	f.Repo.Git("-C", job.workspace, "remote", "set-url", "origin", filepath.Join(t.TempDir(), "gone"))
	job.run(with{"github-token": ""}).exits(0).grew("1000")
}

func TestFilesWithoutARepositoryAreJudgedByTheEventsCommits(t *testing.T) {
	f := setup(t, under("agents", project()))
	p := f.openPull(files{"agents/shared.gft": library("12k")})
	for _, c := range []struct{ path, dir string }{{"", ""}, {"", "agents"}, {"src", "src"}, {"src", "src/agents"}} {
		job := f.onPull(p, "opened")
		if err := os.RemoveAll(filepath.Join(f.Clone(filepath.Join(job.workspace, c.path), job.commit).Dir, ".git")); err != nil {
			t.Fatal(err)
		}
		count(t, job.run(with{"working-directory": c.dir}).exits(1).grew("11000").commands("::error file=agents/review.gft"), 1)
		job.run(with{"working-directory": c.dir, "github-token": ""}).exits(2)
		job.event, job.payload = "schedule", []byte("{}")
		has(t, job.run(with{"working-directory": c.dir}).summary, "Review")
	}
}

func TestAForgottenCheckoutIsNotACleanResult(t *testing.T) {
	f := setup(t, project())
	job := f.on("workflow_dispatch", f.Repo.Commit("main", files{"review.gft": misspelt("Review")}), nil)
	job.run(nil).exits(1)
	has(t, job.run(with{"github-token": ""}).exits(2).problem, "no git checkout")
}

func TestTheTokenGoesToNoOtherHost(t *testing.T) {
	f := setup(t, project())
	var asked, signed atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.Header.Get("Authorization") != "" {
			signed.Add(1)
		}
		http.NotFound(w, r)
	}))
	defer other.Close()
	job := f.onPull(f.openPull(files{"shared.gft": library("2k")}), "opened")
	checkout := f.Checkout(job.workspace, job.commit)
	away := http.Header{"Location": {other.URL + "/" + githubtest.Repository + "/info/refs?service=git-upload-pack"}}

	f.Inject(fault{Request: "GET /comments", Status: http.StatusTemporaryRedirect, Header: away})
	job.run(nil).exits(0)
	f.Inject(fault{Request: "GET /info/refs", Status: http.StatusFound, Header: away})
	job.run(nil).exits(2)
	checkout.Git("remote", "set-url", "origin", other.URL+"/mirror")
	job.run(nil).exits(2)
	if asked.Load() == 0 || signed.Load() > 0 {
		t.Errorf("the other host got %d requests, %d of them with credentials", asked.Load(), signed.Load())
	}
}

func TestASubmoduleBumpIsChargedToItsImporters(t *testing.T) {
	shared := setupSerial(t, files{"shared.gft": library("1k")}).Repo
	f := setup(t, files{"review.gft": strings.Replace(pipeline("Review"), "./shared", "./lib/shared", 1)})
	clone := f.Clone(t.TempDir(), f.Repo.Tip("main"))
	clone.Git("submodule", "add", "file://"+shared.Dir, "lib")
	f.Push(clone, "main")
	shared.Commit("main", files{"shared.gft": library("12k")})
	clone.Git("-C", "lib", "pull", "--quiet")
	f.Push(clone, "topic")
	p := f.OpenPull("topic")

	judge := func(options ...string) outcome {
		job := f.onPull(p, "opened")
		f.Checkout(job.workspace, job.commit).Git(append([]string{"submodule", "update", "--init"}, options...)...)
		return job.run(nil)
	}
	judge().exits(1).grew("11000")
	has(t, judge("--depth=1").exits(2).problem, "submodule lib")
}

func TestPathsInAContainerMayNameTheHostsWorkspace(t *testing.T) {
	all := under("a", project())
	maps.Copy(all, under("b", project()))
	f := setup(t, all)
	job := f.onPull(f.openPull(files{"a/shared.gft": library("2k"), "b/shared.gft": library("3k")}), "opened")
	mounts := filepath.Join(job.workspace, "github")
	job.workspace = filepath.Join(mounts, "workspace")
	job.clone().run(with{
		"RUNNER_WORKSPACE": "/home/runner/work/pipelines",
		"paths":            job.workspace + "/a\n/home/runner/work/pipelines/pipelines/b", // the runner has rewritten the first
		"json-file":        filepath.Join(mounts, "runner_temp", "graft.json"),
	}).exits(0).grew("3000")
	has(t, read(filepath.Join(mounts, "runner_temp", "graft.json")), "worst_delta")
	for _, lost := range []string{"../graft.json", filepath.Join(t.TempDir(), "graft.json")} {
		has(t, job.run(with{"json-file": lost}).exits(2).problem, "json-file", "would be lost")
	}
}
