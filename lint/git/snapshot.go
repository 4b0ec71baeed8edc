package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A Snapshot is the files of a revision or of the index, as a load.Tree. It must be closed.
type Snapshot struct {
	listing    load.Listing
	ids        map[string]string // of files and links; empty for one with a merge conflict
	names      []string          // the keys of ids, in git's order
	submodules []*submodule
	skipped    map[string]bool // the files that a sparse checkout leaves off the disk, and their folders

	ctx      context.Context
	repo     *Repo
	commit   string // for the index, HEAD
	objects  *objects
	settings func() (readSettings, error)
	filtered sync.Map // name → func() ([]byte, error)

	other     load.Source // see Reuse
	differing []string

	mu       sync.Mutex
	prepared map[string]bool // by name
	missing  map[string]bool // by id: the commit's objects that a partial clone lacks
}

// A submodule is read from its own repository, once a name leads into it.
type submodule struct {
	prefix string // its folder and a slash
	open   func() (*Snapshot, error)
	opened *Snapshot
}

// ErrNotCheckedOut says that a name leads into a submodule whose files are not here.
var ErrNotCheckedOut = errors.New("not checked out")

// Revision returns the files of a commit, given its id.
func (r *Repo) Revision(ctx context.Context, commit string) (*Snapshot, error) {
	records, err := r.records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	s := r.newSnapshot(ctx, commit, len(records))
	for _, record := range records { // mode type id, a tab, the name
		about, name, _ := strings.Cut(record, "\t")
		s.add(name, about[:strings.IndexByte(about, ' ')], about[strings.LastIndexByte(about, ' ')+1:])
	}
	return s, nil
}

// Index returns the files that a commit made now would have.
func (r *Repo) Index(ctx context.Context) (*Snapshot, error) {
	records, err := r.records(ctx, "ls-files", "-z", "--stage", "-t")
	if err != nil {
		return nil, err
	}
	s := r.newSnapshot(ctx, "HEAD", len(records))
	for _, record := range records { // tag mode id stage, a tab, the name
		about, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about)
		if fields[3] != "0" {
			fields[2] = ""
		}
		if s.add(name, fields[1], fields[2]); fields[0] == "S" {
			for ; name != "." && !s.skipped[name]; name = path.Dir(name) {
				s.skipped[name] = true
			}
		}
	}
	return s, nil
}

func (r *Repo) newSnapshot(ctx context.Context, commit string, size int) *Snapshot {
	return &Snapshot{
		ids: make(map[string]string, size), skipped: map[string]bool{}, ctx: ctx, repo: r, commit: commit, objects: r.objects(ctx),
		settings: sync.OnceValues(func() (readSettings, error) { return r.readSettings(ctx) }),
	}
}

func (s *Snapshot) add(name, mode, id string) {
	if _, known := s.ids[name]; known || !fs.ValidPath(strings.ToValidUTF8(name, "?")) {
		return
	}
	switch mode {
	case "160000":
		s.listing.Add(name, fs.ModeDir)
		s.submodules = append(s.submodules, s.repo.submodule(s.ctx, name, id))
		return
	case "120000":
		s.listing.Add(name, fs.ModeSymlink)
	default:
		s.listing.Add(name, 0)
	}
	s.ids[name] = id
	s.names = append(s.names, name)
}

func (r *Repo) submodule(ctx context.Context, name, commit string) *submodule {
	sub := &submodule{prefix: name + "/"}
	sub.open = sync.OnceValues(func() (_ *Snapshot, err error) {
		root := filepath.Join(r.Root, name)
		if RealPath(root) != root || gitDirOf(root) == "" {
			return nil, fmt.Errorf("the submodule %s is %w", name, ErrNotCheckedOut)
		}
		if sub.opened, err = r.nested(root).Revision(ctx, commit); err != nil {
			return nil, fmt.Errorf("the submodule %s at %s: %w", name, commit, err)
		}
		return sub.opened, nil
	})
	return sub
}

// owner returns the snapshot that holds a name, and the name in it.
func (s *Snapshot) owner(name string) (*Snapshot, string, error) {
	for _, sub := range s.submodules {
		if rest, inside := strings.CutPrefix(name, sub.prefix); inside {
			inner, err := sub.open()
			if err != nil {
				return nil, "", err
			}
			return inner.owner(rest)
		}
	}
	return s, name, nil
}

// Files returns the sorted names of the wanted files and links.
func (s *Snapshot) Files(wanted func(name string) bool) []string {
	var kept []string
	for _, name := range s.names {
		if wanted(name) {
			kept = append(kept, name)
		}
	}
	return sorted.Set(kept)
}

// Matches reports whether a file has exactly these bytes, without reading it.
func (s *Snapshot) Matches(name string, data []byte) bool {
	id, sum := s.ids[name], sha1.New()
	if len(id) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return hex.EncodeToString(sum.Sum(nil)) == id
}

// Type returns the type bits of an entry's mode.
func (s *Snapshot) Type(name string) (fs.FileMode, error) {
	s, name, err := s.owner(name)
	if err != nil {
		return 0, err
	}
	return s.listing.Type(name)
}

// List returns the sorted names in a folder.
func (s *Snapshot) List(folder string) []string {
	s, folder, err := s.owner(folder)
	if err != nil {
		return nil
	}
	return s.listing.List(folder)
}

// ReadLink returns the target of a symbolic link.
func (s *Snapshot) ReadLink(name string) (string, error) {
	target, err := s.Read(name)
	return string(target), err
}

// Close ends the git processes that s started.
func (s *Snapshot) Close() {
	s.objects.close()
	for _, sub := range s.submodules {
		if sub.opened != nil {
			sub.opened.Close()
		}
	}
}

func (s *Snapshot) isLink(name string) bool {
	mode, _ := s.Type(name)
	return mode == fs.ModeSymlink
}
