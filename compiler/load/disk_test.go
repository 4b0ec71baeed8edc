//go:build unix

package load_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/graft-lang/graft-action/compiler/load"
)

// tangle makes a folder of links and odd files, with one file beside it, and returns the folder.
func tangle(t *testing.T) string {
	parent, err := filepath.EvalSymlinks(t.TempDir())
	root := filepath.Join(parent, "root")
	err = errors.Join(err,
		os.MkdirAll(root+"/a/b", 0o777),
		os.WriteFile(root+"/a/lib.gft", nil, 0o666),
		os.WriteFile(parent+"/above.gft", nil, 0o666),
		syscall.Mkfifo(root+"/pipe.gft", 0o666),
		os.Symlink("root", parent+"/alias"),
	)
	for link, target := range map[string]string{
		"deep": "a/b", "up.gft": "deep/../lib.gft", "absolute.gft": parent + "/alias/a/lib.gft", "out.gft": "../above.gft",
		"ping.gft": "pong.gft", "pong.gft": "ping.gft", "bomb": "bomb/bomb/bomb", "dangling.gft": "deep/gone.gft",
	} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(root, link)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestResolve(t *testing.T) {
	root := tangle(t)
	free, confined := load.Disk(root), load.Confined(load.DiskTree(root), root)
	for _, test := range []struct {
		name, canonical string
		err             error
		leaves          bool
	}{
		{name: "a/./b/../lib.gft", canonical: "a/lib.gft"},
		{name: "up.gft", canonical: "a/lib.gft"},
		{name: "absolute.gft", canonical: "a/lib.gft"},
		{name: "deep", canonical: "a/b", err: load.ErrFolder},
		{name: "out.gft", canonical: "../above.gft", leaves: true},
		{name: "../root/a/lib.gft", canonical: "a/lib.gft", leaves: true},
		{name: "../alias/up.gft", canonical: "a/lib.gft", leaves: true},
		{name: "../nothing.gft", err: load.ErrMissing, leaves: true},
		{name: "pipe.gft", err: load.ErrIrregular},
		{name: "ping.gft", err: load.ErrLinkLoop},
		{name: "bomb/x.gft", err: load.ErrLinkLoop},
		{name: "dangling.gft", err: load.ErrMissing},
		{name: "a/LIB.gft", err: load.ErrMissing},
		{name: "a/lib.gft/x.gft", err: load.ErrMissing},
		{name: "nul\x00.gft", err: load.ErrMissing},
		{name: strings.Repeat("x", 300), err: load.ErrMissing},
		{name: strings.Repeat("x/", 500_000), err: load.ErrMissing},
	} {
		if got, err := free.Resolve(test.name); got != test.canonical || !errors.Is(err, test.err) {
			t.Errorf("%.40q outside git: got %q, %v", test.name, got, err)
		}
		if test.leaves {
			test.canonical, test.err = "", load.ErrOutside
		}
		if got, err := confined.Resolve(test.name); got != test.canonical || !errors.Is(err, test.err) {
			t.Errorf("%.40q in a repository: got %q, %v", test.name, got, err)
		}
	}
}

func TestTrail(t *testing.T) {
	if got, want := load.Disk(tangle(t)).Trail("dangling.gft"), []string{"dangling.gft", "deep", "a/b/gone.gft"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A file can be replaced between being resolved and being read.
func TestReadTakesOnlyRegularFiles(t *testing.T) {
	source := load.Disk(tangle(t))
	for _, name := range []string{"pipe.gft", "out.gft", "a"} {
		if _, err := source.Read(name); err == nil {
			t.Errorf("read %s", name)
		}
	}
}
