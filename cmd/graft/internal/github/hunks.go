package github

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	gh "github.com/google/go-github/v60/github"
	"github.com/sourcegraph/go-diff/diff"

	"github.com/graft-lang/graft-action/report"
)

// maxListedFiles is the most files of a pull request that GitHub lists.
const maxListedFiles = 3000

// maxInlineSize leaves room for the marker in the longest comment that GitHub takes.
const maxInlineSize = report.CommentLimit - 5000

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
	files, err := list[*gh.CommitFile](ctx, c, fmt.Sprintf("pulls/%d/files", pull))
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

// place turns the candidates that lie in the diff into comments, and counts those of which that is not
// known. Reasons that land on one line share a comment.
func (d *pullDiff) place(candidates []Candidate) (comments []inline, unknown int) {
	reasons := map[inline][]report.Reason{}
	for _, candidate := range candidates {
		lines, known := d.linesOf(candidate.file)
		if !known {
			unknown++
		}
		if candidate.reason == nil { // a suggestion replaces exactly its lines, which must be in one hunk
			if hunk := lines[candidate.line].hunk; hunk != 0 && hunk == lines[candidate.endLine].hunk {
				comments = append(comments, candidate.inline)
			}
		} else if line := bestLine(lines, candidate.line, candidate.endLine); line != 0 {
			at := inline{file: candidate.file, line: line, endLine: line}
			if reasons[at] = append(reasons[at], *candidate.reason); len(reasons[at]) == 1 {
				comments = append(comments, at)
			}
		}
	}
	for i, comment := range comments {
		if comment.body == "" {
			comments[i].body = report.ReasonComment(reasons[comment]...)
		}
	}
	return slices.DeleteFunc(comments, func(c inline) bool { return len(c.body) > maxInlineSize }), unknown
}

// bestLine returns the first line of a range that was added, else the first in a hunk, else zero.
func bestLine(lines map[int]hunkLine, from, to int) (best int) {
	for number := to; number >= from; number-- {
		if line, inHunk := lines[number]; line.added || inHunk && !lines[best].added {
			best = number
		}
	}
	return best
}
