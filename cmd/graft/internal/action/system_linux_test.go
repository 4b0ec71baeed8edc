package action

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github/githubtest"
)

func TestAnUnreadableFileIsNeverAPass(t *testing.T) {
	if os.Geteuid() == 0 { // root reads everything, so run this test again as nobody
		again := exec.Command("/proc/self/exe", "-test.run=^"+t.Name()+"$")
		again.Dir, again.Env = "/", []string{"PATH=" + strings.TrimPrefix(os.Getenv("PATH"), *gitFolder+":")}
		again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		if out, err := again.CombinedOutput(); again.ProcessState == nil {
			t.Skip("cannot act as another user: ", err)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	f := setup(t, project())
	job := f.onPull(f.openPull(nil), "opened").checkout()
	if err := os.Chmod(filepath.Join(job.workspace, "review.gft"), 0); err != nil {
		t.Fatal(err)
	}
	o := job.run(nil).exits(2)
	has(t, o.problem, "review.gft")
	has(t, o.outputs["passed"], "false")
}

// The wrapper stays between us and git, as some installations' launchers do.
func TestGitBehindAWrapperEndsAndIsNotToldTheTokenInAnArgument(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	wrapper := fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%q\n%q \"$@\"\nexit $?\n", bin+"/log", git)
	if err := os.WriteFile(bin+"/git", []byte(wrapper), 0o755); err != nil {
		t.Fatal(err)
	}
	f := setupSerial(t, project())
	job := f.onPull(f.openPull(files{"shared.gft": library("12k")}), "opened").checkout()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	job.run(nil).exits(1)
	has(t, read(bin+"/log"), "fetch", "cat-file --batch")
	lacks(t, read(bin+"/log"), githubtest.Token, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+githubtest.Token)))
}

func TestAForkCannotHaveAFilterDecryptASecret(t *testing.T) {
	const stored = "cnffjbeq\n"
	all := project()
	all[".gitattributes"], all["secret.txt"] = "secret.txt filter=vault\n", stored
	f := setup(t, all)
	p := f.openPull(files{".gitattributes": "copy.gft filter=vault\n", "copy.gft": stored})
	unlocked := func() outcome {
		job := f.afterWorkflow(p)
		f.Clone(job.workspace, job.commit).Git("config", "filter.vault.smudge", "tr a-z n-za-m")
		return job.run(nil)
	}
	has(t, unlocked().exits(1).log, "password") // whoever can push a branch has the key anyway
	p.FromFork()
	o := unlocked().exits(2)
	has(t, o.problem, "copy.gft", "`vault`")
	lacks(t, o.log+o.summary+only(t, p.Comments).GetBody(), "password")
}

// Go reads SSL_CERT_FILE once, so no other test here may use TLS.
func TestAPrivateAuthorityWorksAsTheManualSays(t *testing.T) {
	f := setupSerial(t, project())
	server := f.ServeTLS()
	p := f.openPull(files{"shared.gft": library("12k")})
	f.URL = server.URL
	job := f.onPull(p, "opened").checkout()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", bundle)
	t.Setenv("GIT_SSL_CAINFO", bundle)
	job.run(nil).exits(1).grew("11000")
	count(t, p.Comments, 1)
}
