package github

import (
	"bytes"
	"context"

	gh "github.com/google/go-github/v60/github"
	"github.com/sourcegraph/go-diff/diff"
)

// maxListedFiles is the most files of a pull request that GitHub lists.
const maxListedFiles = 3000

// A pullDiff says which lines of a pull request's head can take a comment: those in a hunk. One
// comment anywhere else would make GitHub refuse the whole review.
type pullDiff struct {
	patches map[string]string // empty for a file that is binary or changed a great deal
	partial bool              // there are more files than were listed
	lines   map[string]map[int]hunkLine
}

type hunkLine struct {
	hunk  int // from 1
	added bool
}

func (c *Client) pullDiff(ctx context.Context, pull int) (*pullDiff, error) {
	files, err := list(ctx, c, func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api().PullRequests.ListFiles(ctx, c.owner, c.repo, pull, &page)
	})
	d := &pullDiff{patches: map[string]string{}, partial: len(files) >= maxListedFiles, lines: map[string]map[int]hunkLine{}}
	for _, file := range files {
		if onlyMoved := file.GetStatus() == "renamed" && file.GetChanges() == 0 && file.Patch == nil; !onlyMoved {
			d.patches[file.GetFilename()] = file.GetPatch()
		}
	}
	return d, err
}

// linesOf returns the lines of a file that are in a hunk, and false if that is not known.
func (d *pullDiff) linesOf(file string) (map[int]hunkLine, bool) {
	patch, listed := d.patches[file]
	if !listed {
		return nil, !d.partial
	}
	if lines, parsed := d.lines[file]; parsed {
		return lines, len(lines) > 0
	}
	lines := map[int]hunkLine{}
	hunks, _ := diff.ParseHunks([]byte(patch + "\n"))
	for i, hunk := range hunks {
		number := int(hunk.NewStartLine)
		for line := range bytes.Lines(hunk.Body) {
			if line[0] != '-' && number < int(hunk.NewStartLine+hunk.NewLines) {
				lines[number] = hunkLine{hunk: i + 1, added: line[0] == '+'}
				number++
			}
		}
	}
	d.lines[file] = lines
	return lines, len(lines) > 0
}

// place turns the remarks that lie in the diff into comments, and counts those of which that is not known.
func (d *pullDiff) place(remarks []Remark) (comments []inline, unknown int) {
	var groups [][]int
	shared := map[inline]int{}
	for i, remark := range remarks {
		lines, known := d.linesOf(remark.File)
		if !known {
			unknown++
		}
		at, ok := anchor(remark, lines)
		if !ok {
			continue
		}
		if !remark.Replaces {
			if group, exists := shared[at]; exists {
				groups[group] = append(groups[group], i)
				continue
			}
			shared[at] = len(groups)
		}
		comments, groups = append(comments, at), append(groups, []int{i})
	}
	for i, group := range groups {
		comments[i].body = remarks[group[0]].Body(group)
	}
	return comments, unknown
}

func anchor(remark Remark, lines map[int]hunkLine) (at inline, ok bool) {
	if remark.Replaces {
		hunk := lines[remark.Line].hunk
		return inline{file: remark.File, line: remark.Line, endLine: remark.EndLine}, hunk != 0 && hunk == lines[remark.EndLine].hunk
	}
	for number := remark.Line; number <= remark.EndLine; number++ {
		if line, inHunk := lines[number]; line.added || inHunk && !ok {
			at, ok = inline{file: remark.File, line: number, endLine: number}, true
			if line.added {
				break
			}
		}
	}
	return at, ok
}
