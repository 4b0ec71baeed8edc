//go:build unix

package action

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRootLeavesNothingOfItsOwnInAnothersWorkspace(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can work in a workspace that another user owns")
	}
	const owner = 1001
	f := setup(t, project())
	job := f.onPull(f.openPull(files{"shared.gft": library("12k")}), "opened")
	f.Checkout(job.workspace, job.commit).Git("remote", "set-url", "origin", f.Repo.Dir)
	each := func(dir string, visit func(string, fs.FileInfo) error) {
		if err := filepath.Walk(dir, func(name string, info fs.FileInfo, _ error) error { return visit(name, info) }); err != nil {
			t.Fatal(err)
		}
	}
	for _, dir := range []string{job.workspace, f.Repo.Dir} {
		each(dir, func(name string, _ fs.FileInfo) error { return os.Lchown(name, owner, owner) })
	}

	job.run(with{"sarif-file": "reports/graft/all.sarif", "review": "false"}).exits(1).grew("11000")
	has(t, read(job.workspace+"/reports/graft/all.sarif"), "2.1.0")
	each(job.workspace, func(name string, info fs.FileInfo) error {
		if info.Sys().(*syscall.Stat_t).Uid != owner {
			t.Errorf("%s is not the owner's", name)
		}
		return nil
	})
}

func TestAPlantedLinkDoesNotSteerAReport(t *testing.T) {
	f := setup(t, project())
	outside := t.TempDir()
	f.Repo.Commit("topic", files{"file.json": "-> " + outside + "/stolen", "inner.json": "-> .git/config", "folder": "-> " + outside})
	job := f.onPull(f.OpenPull("topic"), "opened").clone()
	for _, path := range []string{"file.json", "inner.json", "folder/report.json", job.workspace + "/file.json"} {
		o := job.run(with{"json-file": path}).exits(2)
		has(t, o.problem, "json-file", "symbolic link")
		has(t, o.outputs["passed"], "false")
	}
	job.run(with{"working-directory": "folder", "json-file": "report.json"}).exits(2)
	written, _ := os.ReadDir(outside)
	count(t, written, 0)
}

func TestAFileNameIsNeverAWorkflowCommand(t *testing.T) {
	f := setup(t, project())
	const name = "a,b%\n::add-mask::x ##[error]@someone.gft"
	p := f.openPull(files{name: misspelt("Odd")})
	o := f.judge(p, nil).exits(1)
	for _, command := range o.commands("") {
		has(t, command[:8], "::error ")
	}
	has(t, o.log, "file=a%2Cb%25%0A%3A%3Aadd-mask")
	lacks(t, f.judge(p, with{"paths": "##[error]x"}).exits(2).problem, "##[")
}
