package githubtest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// gitProgram is the server's git, which stays the same when a test puts another on the PATH.
var gitProgram, _ = exec.LookPath("git")

// A Repo is a real git repository. Starting git is what tests spend their time on, so its methods
// write the simple files of a repository themselves.
type Repo struct {
	Dir    string
	gitDir string
	t      testing.TB

	parents map[string]string // of the commits that Commit has made
}

// Files are the contents of files, by name. The empty text deletes a file, and "-> target" makes a
// symbolic link.
type Files map[string]string

func initRepo(t testing.TB, dir, gitDir, head, config string) *Repo {
	r := &Repo{dir, gitDir, t, map[string]string{}}
	r.write("HEAD", head)
	r.write("config", config)
	r.write("refs/.keep", "")
	r.write("objects/info/alternates", "")
	return r
}

// write sets a file in git's own folder.
func (r *Repo) write(name, text string) {
	name = filepath.Join(r.gitDir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text+"\n"), 0o644)); err != nil {
		r.t.Fatal(err)
	}
}

// Tip returns a branch's commit, or "".
func (r *Repo) Tip(branch string) string {
	id, _ := os.ReadFile(filepath.Join(r.gitDir, "refs", "heads", branch))
	return strings.TrimSpace(string(id))
}

// Git runs git, apart from any settings or repository of whoever runs the test.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.gitWithInput("", args...)
}

func (r *Repo) gitWithInput(input string, args ...string) string {
	r.t.Helper()
	settings := strings.Fields("-c user.name=test -c user.email=test@example.com -c maintenance.auto=false -c core.fsync=none -c protocol.file.allow=always")
	cmd := exec.Command(gitProgram, append(settings, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &stderr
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
	var script strings.Builder
	fmt.Fprintf(&script, "commit refs/heads/%[1]s\ncommitter test <test@example.com> now\ndata <<END\nChange %[1]s\nEND\n", branch)
	parent := cmp.Or(r.Tip(branch), r.Tip("main"))
	if parent != "" {
		fmt.Fprintf(&script, "from %s\n", parent)
	}
	for name, text := range files {
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			fmt.Fprintf(&script, "M 120000 inline %q\ndata %d\n%s\n", name, len(target), target)
		} else if text != "" {
			fmt.Fprintf(&script, "M 100644 inline %q\ndata %d\n%s\n", name, len(text), text)
		} else {
			fmt.Fprintf(&script, "D %q\n", name)
		}
	}
	r.gitWithInput(script.String(), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--date-format=now", "--depth=0")
	r.parents[r.Tip(branch)] = parent
	return r.Tip(branch)
}

// builtOn reports whether a commit is known, without asking git, to descend from a branch's tip.
func (r *Repo) builtOn(commit, branch string) bool {
	tip := r.Tip(branch)
	for commit != "" && commit != tip {
		commit = r.parents[commit]
	}
	return commit != ""
}

func (r *Repo) mergeBase(branch, other string) string {
	if r.builtOn(r.Tip(other), branch) {
		return r.Tip(branch)
	}
	return r.Git("merge-base", branch, other)
}

// Merge returns a new commit that merges one revision into another. It moves no branch.
func (r *Repo) Merge(into, from, message string) string {
	tree := from + "^{tree}"
	if !r.builtOn(from, into) {
		tree = r.Git("merge-tree", "--write-tree", into, from)
	}
	return r.Git("commit-tree", tree, "-p", into, "-p", from, "-m", message)
}

func (s *Server) initCheckout(dir, commit string) *Repo {
	return initRepo(s.t, dir, filepath.Join(dir, ".git"), commit, fmt.Sprintf("[core]\nrepositoryformatversion=0\n[remote \"origin\"]\nurl=%s/%s", s.URL, Repository))
}

// Clone checks out a commit in dir as actions/checkout does with `fetch-depth: 0`, so that nothing
// is left to fetch. It is several times as fast as Checkout.
func (s *Server) Clone(dir, commit string) *Repo {
	r := s.initCheckout(dir, commit)
	r.write("objects/info/alternates", filepath.Join(s.Repo.gitDir, "objects"))
	r.Git("read-tree", "-u", "--reset", commit)
	return r
}

// Checkout checks out a commit in dir as actions/checkout does by default: at depth 1. It stores no
// credentials. With folders named it is sparse, and lacks the contents of all other files.
func (s *Server) Checkout(dir, commit string, folders ...string) *Repo {
	if len(folders) == 0 {
		r := s.Clone(dir, commit)
		r.write("shallow", commit)
		r.write("objects/pack/.keep", "")
		r.gitWithInput(commit+"\n", "pack-objects", "--quiet", "--revs", ".git/objects/pack/pack")
		r.write("objects/info/alternates", "")
		return r
	}
	r, signed := s.initCheckout(dir, "ref: refs/heads/main"), "http.extraheader="+GitHeader()
	r.Git(append([]string{"sparse-checkout", "set"}, folders...)...)
	r.Git("-c", signed, "fetch", "--quiet", "--depth=1", "--no-tags", "--filter=blob:none", "origin", commit)
	r.Git("-c", signed, "checkout", "--quiet", "--detach", commit)
	return r
}

// Push commits all that is in a clone's work tree to a branch of the server.
func (s *Server) Push(clone *Repo, branch string) {
	clone.Git("add", "--all")
	clone.Git("commit", "--quiet", "--message=Change "+branch)
	s.Repo.Git("fetch", "--quiet", clone.Dir, "HEAD:refs/heads/"+branch)
}

// GitHeader returns the header that opens the repository to git.
func GitHeader() string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+Token))
}
