package git

// A snapshot gives each file as git would check it out. Two things can stand between a blob and
// that: a partial clone may have to fetch it, and a filter such as git-crypt may change it. Git
// would start a process for each file to find out, so a snapshot asks about many at once.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// Prefetch reads files in bulk, several times as fast as Read gets them one by one.
func (s *Snapshot) Prefetch(names []string) {
	var ids []string
	for _, name := range names {
		if id := s.ids[name]; id != "" && !s.mayReuse(name) {
			ids = append(ids, id)
		}
	}
	if len(ids) > 0 && s.prepare(names) == nil { // Read reports any failure
		s.objects.prefetch(ids)
	}
}

// Read returns the bytes of a file, which the caller must not change.
func (s *Snapshot) Read(name string) ([]byte, error) {
	s, name, err := s.owner(name)
	if err != nil {
		return nil, err
	}
	id, known := s.ids[name]
	if !known {
		return nil, load.ErrMissing
	} else if id == "" {
		return nil, errUnmerged
	}
	if err := s.prepare([]string{name}); err != nil {
		return nil, err
	}
	if read, filtered := s.filtered.Load(name); filtered {
		return read.(func() ([]byte, error))()
	}
	if s.mayReuse(name) {
		if data, err := s.other.Read(name); err == nil && s.Matches(name, data) {
			return data, nil
		}
	}
	return s.objects.read(id)
}

// Reuse lets s take a file from another state of the repository, if it has the same bytes there. That is
// quicker than asking git, and nothing need be kept. differing is the sorted names that are not worth a try.
func (s *Snapshot) Reuse(other load.Source, differing []string) {
	s.other, s.differing = other, differing
}

func (s *Snapshot) mayReuse(name string) bool {
	return s.other != nil && !s.isLink(name) && !sorted.Has(s.differing, name)
}

var errUnmerged = errors.New("its merge conflict is not resolved in the index")

// prepare fetches some files if need be, and finds their filters. The first call does that for all
// the files that are likely to be read.
func (s *Snapshot) prepare(names []string) error {
	settings, err := s.settings()
	if err != nil || !settings.partial && len(settings.filters) == 0 {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prepared == nil {
		s.prepared = map[string]bool{}
		names = slices.Concat(names, s.Files(func(name string) bool {
			return strings.HasSuffix(name, load.Extension) || s.isLink(name)
		}))
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return s.prepared[name] || s.ids[name] == "" })
	if len(names) == 0 {
		return nil
	}
	if settings.partial {
		s.fetch(append(s.attributeFiles(names), names...))
	}
	if len(settings.filters) > 0 {
		filters, err := s.filters(names)
		if err != nil {
			return err
		}
		for name, filter := range filters {
			if settings.filters[filter] {
				s.filtered.Store(name, sync.OnceValues(func() ([]byte, error) { return s.repo.smudge(s.ctx, name, s.ids[name], filter) }))
			}
		}
	}
	for _, name := range names {
		s.prepared[name] = true
	}
	return nil
}

func (s *Snapshot) isLink(name string) bool {
	mode, _ := s.Type(name)
	return mode == fs.ModeSymlink
}

// attributeFiles returns the .gitattributes files that apply to some files.
func (s *Snapshot) attributeFiles(names []string) (files []string) {
	for _, folder := range sorted.Folders(names) {
		if name := path.Join(folder, ".gitattributes"); s.ids[name] != "" && !s.isLink(name) {
			files = append(files, name)
		}
	}
	return files
}

// fetch gets, in one request, those of some files that a partial clone lacks. If that fails, reading
// a file tries again and says why.
func (s *Snapshot) fetch(names []string) {
	if s.missing == nil {
		listed, _ := s.repo.Run(s.ctx, "rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", s.commit, "--")
		s.missing = map[string]bool{}
		for line := range strings.FieldsSeq(listed) {
			s.missing[strings.TrimPrefix(line, "?")] = true
		}
	}
	var ids strings.Builder
	for _, name := range names {
		if id := s.ids[name]; s.missing[id] {
			ids.WriteString(id + "\n")
			delete(s.missing, id)
		}
	}
	if ids.Len() > 0 { // packing objects makes git fetch them together, from whichever remote has them
		_, _ = s.repo.feed(s.ctx, ids.String(), "pack-objects", "--stdout", "--quiet", "--window=0")
	}
}

// filters returns the filter that each of some files has, if any. The snapshot's own .gitattributes
// files decide, since a change may add or remove a filter. Git reads those only from a work tree, so
// they are copied to a temporary one.
func (s *Snapshot) filters(names []string) (map[string]string, error) {
	dir, err := os.MkdirTemp("", "graft-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	tree := filepath.Join(dir, "tree")
	err = os.Mkdir(tree, 0o700)
	for _, name := range s.attributeFiles(names) {
		if local, invalid := filepath.Localize(name); invalid == nil {
			data, readErr := s.objects.read(s.ids[name])
			local = filepath.Join(tree, local)
			err = cmp.Or(err, readErr, os.MkdirAll(filepath.Dir(local), 0o700), os.WriteFile(local, data, 0o600))
		}
	}
	if err != nil {
		return nil, err
	}
	repo := s.repo.With("GIT_WORK_TREE="+tree, "GIT_INDEX_FILE="+filepath.Join(dir, "index"))
	out, err := repo.feed(s.ctx, strings.Join(names, "\x00"), "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for answer := range slices.Chunk(strings.Split(out, "\x00"), 3) { // the name, "filter", the value
		if len(answer) == 3 && !slices.Contains([]string{"unspecified", "unset", "set"}, answer[2]) && !s.isLink(answer[0]) {
			filters[answer[0]] = answer[2]
		}
	}
	return filters, err
}

// MissingFilter returns an error if one of some files has a filter that git's configuration lacks.
// Read gives such a file as it is stored, which may be why it does not parse.
func (s *Snapshot) MissingFilter(names []string) error {
	if len(s.attributeFiles(names)) == 0 {
		return nil
	}
	settings, err := s.settings()
	if err != nil {
		return err
	}
	filters, err := s.filters(names)
	for _, name := range names {
		if filter := filters[name]; filter != "" && !settings.filters[filter] {
			return fmt.Errorf("%s at %.7s needs the git filter `%s`, but `filter.%[3]s.smudge` is not set here", name, s.commit, filter)
		}
	}
	return err
}

// WithoutFilters returns r for reading files that anyone may have written. A file that a filter would
// change is an error: its author could choose the filter, or have it decrypt a copy of a secret.
func (r *Repo) WithoutFilters() *Repo {
	without := *r
	without.noFilters = true
	return &without
}

// smudge returns a blob as a filter checks it out. A filter that fails is an error, though git
// would go on with the stored bytes: those would pass for a file that does not parse.
func (r *Repo) smudge(ctx context.Context, name, id, filter string) ([]byte, error) {
	if r.noFilters {
		return nil, fmt.Errorf("it needs the git filter `%s`, and none is run for a fork", filter)
	}
	attributes, err := os.CreateTemp("", "graft-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(attributes.Name())
	_, err = attributes.WriteString("* filter=" + filter + "\n") // in case the work tree no longer says so
	if err = cmp.Or(err, attributes.Close()); err != nil {
		return nil, err
	}
	r = r.WithConfig("core.attributesFile", attributes.Name()).WithConfig("filter."+filter+".required", "true")
	out, err := r.feed(ctx, "", "cat-file", "--filters", "--path="+name, id)
	if len(out) > load.MaxFileSize {
		return nil, load.ErrTooLarge
	}
	return []byte(out), err
}
