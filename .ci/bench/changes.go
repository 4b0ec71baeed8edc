package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// A change is a repository, and a text to replace in those of its files whose names have a prefix.
type change struct {
	files            map[string]string
	prefix, from, to string
}

// changed writes a repository, once, with the change as the last commit of a branch.
func (b bench) changed(name string, generate func() change) string {
	var c change
	dir := b.folder(name, func() map[string]string {
		c = generate()
		return c.files
	})
	if c.files == nil {
		return dir
	}
	output(dir, "git", "switch", "-qc", "change")
	for name, text := range c.files {
		if strings.HasPrefix(name, c.prefix) {
			write(filepath.Join(dir, name), strings.ReplaceAll(text, c.from, c.to))
		}
	}
	commit(dir)
	return dir
}

// largerContexts raises max_tokens in the libraries whose names have a prefix.
func largerContexts(files map[string]string, prefix string) change {
	return change{files, prefix, "max_tokens: 2k", "max_tokens: 3k"}
}

// repository returns a generated repository in which one library has changed.
func (b bench) repository(count int, sloppy bool) string {
	return b.changed(fmt.Sprintf("repository-%d-%t", count, sloppy), func() change {
		return largerContexts(repository(*seed, count, sloppy), libraryName(0))
	})
}

// renamedLibrary renames every name of a library, and leaves each name's importer broken.
func renamedLibrary(names int) change {
	files := map[string]string{
		"library.gft": repeat(names, "", func(i int) string { return fmt.Sprintf("context Request%d(max_tokens: 1k) { text: String }\n", i) }),
	}
	for i := range names {
		request := fmt.Sprint("Request", i)
		files[pipelineName(i)] = fmt.Sprintf("import { %s } from \"../../library.gft\"\n", request) + node(0, request, "") +
			strings.Replace(graph("G", "N0"), "input: C", "input: "+request, 1)
	}
	return change{files, "library.gft", "Request", "Question"}
}

// everyNodeEdited changes the output budget of each node in a file of 15 MB.
func everyNodeEdited() change {
	return change{map[string]string{"main.gft": longFlow(120_000)}, "main.gft", "9k/1", "9k/2"}
}
