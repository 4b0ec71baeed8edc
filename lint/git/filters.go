package git

// This file runs git's filters, such as git-crypt, on the files of a snapshot.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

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

// attributeFiles returns the .gitattributes files that apply to some files.
func (s *Snapshot) attributeFiles(names []string) (files []string) {
	for _, folder := range sorted.Folders(names) {
		if name := path.Join(folder, ".gitattributes"); s.ids[name] != "" && !s.isLink(name) {
			files = append(files, name)
		}
	}
	return files
}
