package githubtest

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repo is a git repository with a work tree.
type Repo struct {
	Dir string
	t   testing.TB
}

// Files are the contents of files, by name. The empty text deletes a file.
type Files map[string]string

func initRepo(t testing.TB, dir string) *Repo {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	r := &Repo{dir, t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	return r
}

func newRepo(t testing.TB, dir string) *Repo {
	r := initRepo(t, dir)
	r.Git("config", "uploadpack.allowFilter", "true")
	return r
}

// Git runs git, apart from any settings or repository of whoever runs the test.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Commit adds a commit to a branch, which starts from main if it is new, and returns its id.
func (r *Repo) Commit(branch string, files Files) string {
	r.t.Helper()
	if branches := r.Git("branch", "--list", branch, "main"); strings.Contains(branches, branch) {
		r.Git("switch", "--quiet", branch)
	} else if branches != "" {
		r.Git("switch", "--quiet", "--create", branch, "main")
	}
	for name, text := range files {
		name = filepath.Join(r.Dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if text == "" {
			err = os.Remove(name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o644)
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Change "+branch)
	return r.Git("rev-parse", "HEAD")
}

// Merge returns a new commit that merges one revision into another. It moves no branch.
func (r *Repo) Merge(into, from, message string) string {
	return r.Git("commit-tree", r.Git("merge-tree", "--write-tree", into, from), "-p", into, "-p", from, "-m", message)
}

// Checkout makes a copy of one commit in dir, as actions/checkout does: at depth 1, with no
// credentials stored. With folders named it is sparse, and lacks the contents of all other files.
func (s *Server) Checkout(dir, commit string, folders ...string) *Repo {
	r := initRepo(s.t, dir)
	r.Git("remote", "add", "origin", s.URL+"/"+Repository)
	signed := "http.extraheader=" + GitHeader()
	fetch := []string{"-c", signed, "fetch", "--quiet", "--depth=1", "--no-tags", "origin", commit + ":refs/remotes/origin/checkout"}
	if len(folders) > 0 {
		fetch = append(fetch, "--filter=blob:none")
		r.Git(append([]string{"sparse-checkout", "set"}, folders...)...)
	}
	r.Git(fetch...)
	r.Git("-c", signed, "checkout", "--quiet", "--detach", commit)
	return r
}

// GitHeader returns the header that opens the repository to git.
func GitHeader() string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+Token))
}
