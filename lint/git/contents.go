package git

// A snapshot gives each file as git would check it out. Two things can stand between a blob and
// that: a partial clone may have to fetch it, and a filter such as git-crypt may change it. Git
// would start a process for each file to find out, so a snapshot asks about many at once.

import (
	"context"
	"errors"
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

// MissingObjects returns the ids of the objects that some commits need and a partial clone lacks.
func (r *Repo) MissingObjects(ctx context.Context, commits ...string) map[string]bool {
	listed, _ := r.Run(ctx, slices.Concat([]string{"rev-list", "--objects", "--no-walk", "--quiet", "--missing=print"}, commits, []string{"--"})...)
	missing := map[string]bool{}
	for line := range strings.FieldsSeq(listed) {
		missing[strings.TrimPrefix(line, "?")] = true
	}
	return missing
}

// fetch gets, in one request, those of some files that a partial clone lacks. If that fails, reading
// a file tries again and says why.
func (s *Snapshot) fetch(names []string) {
	if s.missing == nil {
		s.missing = s.repo.MissingObjects(s.ctx, s.commit)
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
