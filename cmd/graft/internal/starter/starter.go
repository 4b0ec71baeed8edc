// Package starter writes the files with which a repository starts to use Graft.
package starter

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

var (
	//go:embed pipeline.gft
	pipeline string
	//go:embed workflow.yml
	workflow string
	//go:embed pre-commit.yml
	preCommit string
)

// project is how a workflow or a list of hooks names this project.
const project = "graft-lang/graft-action"

// A File is one of the starter files.
type File struct {
	Name    string // relative to the repository's root
	Text    string
	Outcome Outcome
	Advice  string // what to do by hand if the name is Taken
}

// Outcome says what became of a file.
type Outcome uint8

// The outcomes.
const (
	Written Outcome = iota
	Present         // the repository has a file that does this job
	Taken           // a file of that name does something else
)

// Pipeline writes a pipeline into folder, unless a file of its name exists.
func Pipeline(root *os.Root, folder string) (File, error) {
	file := File{Name: path.Join(folder, "pipeline.gft"), Text: pipeline}
	err := create(root, &file)
	if errors.Is(err, fs.ErrExist) {
		file.Outcome, err = Present, nil
	}
	return file, err
}

// Checks writes a workflow and a list of hooks at the root. It changes no file that exists. The workflow
// also runs for pushes to branch. release is the version that the hooks pin, if the program has one.
func Checks(root *os.Root, branch, release string) ([]File, error) {
	hooks := preCommit
	if release != "" {
		hooks = strings.Replace(hooks, "v1.0.0", release, 1)
	}
	jobs := strings.Replace(workflow, "[main]", "["+branchFilter(branch)+"]", 1)
	files := []File{
		{Name: ".github/workflows/graft.yml", Text: jobs, Advice: "Save this beside it, under another name:\n\n" + jobs},
		// A second `repos:` would silently replace the user's own hooks.
		{Name: ".pre-commit-config.yaml", Text: hooks, Advice: "Add this to its list of `repos`, indented like the other entries:\n\n" + strings.TrimPrefix(hooks, "repos:\n")},
	}
	// A second workflow would gate every pull request twice.
	users := []string{usesProject(root, ".github/workflows/*"), usesProject(root, files[1].Name)}
	for i := range files {
		file := &files[i]
		if users[i] != "" {
			file.Name, file.Outcome = users[i], Present
			continue
		}
		switch err := create(root, file); {
		case errors.Is(err, fs.ErrExist):
			file.Outcome = Taken
		case err != nil:
			return files[:i], err
		}
	}
	return files, nil
}

// branchFilter writes a branch's name as YAML, and as a pattern that matches only that name.
func branchFilter(branch string) string {
	return "'" + strings.NewReplacer("'", "''", "+", `\+`, "!", `\!`).Replace(branch) + "'"
}

// usesProject returns the first file that matches pattern and names this project.
func usesProject(root *os.Root, pattern string) string {
	names, _ := fs.Glob(root.FS(), pattern)
	for _, name := range names {
		if text, err := root.ReadFile(name); err == nil && strings.Contains(string(text), project) {
			return name
		}
	}
	return ""
}

func create(root *os.Root, file *File) error {
	if err := root.MkdirAll(path.Dir(file.Name), 0o777); err != nil {
		return errors.New(err.Error()) // a file in a folder's place is not the file itself existing
	}
	out, err := root.OpenFile(file.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = out.WriteString(file.Text)
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, root.Remove(file.Name)) // half a file would pass for the user's own
	}
	return nil
}
