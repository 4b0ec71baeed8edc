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
}

// Outcome says what became of a file.
type Outcome uint8

// The outcomes.
const (
	Written Outcome = iota
	Present         // the repository has a file that does this job
	Taken           // a file of that name does something else, so the text is for the user to add
)

// Write puts a pipeline into folder, and a workflow and a list of hooks at the root. It changes no
// file that exists. The workflow also runs for pushes to branch. release is the version that the
// hooks pin, if the program has one.
func Write(root *os.Root, folder, branch, release string) ([]File, error) {
	hooks := preCommit
	if release != "" {
		hooks = strings.Replace(hooks, "v1.0.0", release, 1)
	}
	files := []File{
		{Name: path.Join(folder, "pipeline.gft"), Text: pipeline},
		{Name: ".github/workflows/graft.yml", Text: strings.Replace(workflow, "[main]", "["+branchFilter(branch)+"]", 1)},
		{Name: ".pre-commit-config.yaml", Text: hooks},
	}
	// A second workflow would gate every pull request twice.
	users := []string{"", usesProject(root, ".github/workflows/*"), usesProject(root, files[2].Name)}
	for i := range files {
		file := &files[i]
		if users[i] != "" {
			file.Name, file.Outcome = users[i], Present
			continue
		}
		switch err := create(root, file); {
		case errors.Is(err, fs.ErrExist) && i == 0:
			file.Outcome = Present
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
