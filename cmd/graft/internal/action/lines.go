package action

import (
	"context"
	"slices"
	"sync"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/graft-lang/graft-action/report/github"
)

// lineMap returns how the lines that were judged map to those of the pull request's head, which
// GitHub places comments and annotations by. It fetches that head when it is first asked.
func (j *job) lineMap(ctx context.Context, judged string) github.LineMap {
	if j.event.Pull == nil || j.event.Pull.Head.SHA == judged {
		return func(_ string, line int) int { return line }
	}
	head := j.event.Pull.Head.SHA
	differing := sync.OnceValue(func() []string {
		var names []string
		if j.unmapped = j.obtainPullHead(ctx); j.unmapped == nil {
			names, j.unmapped = j.history.view().ChangedBetween(ctx, judged, head)
		}
		return names
	})
	edits := map[string][]*diff.Hunk{}
	return func(file string, line int) int {
		if _, differs := slices.BinarySearch(differing(), file); !differs || line == 0 {
			return line
		}
		hunks, known := edits[file]
		if !known {
			hunks = j.hunksBetween(ctx, judged, head, file)
			edits[file] = hunks
		}
		return mapLine(hunks, line)
	}
}

// hunksBetween returns the edits to a file, with no lines of context.
func (j *job) hunksBetween(ctx context.Context, from, to, file string) []*diff.Hunk {
	patch, err := j.history.view().With("GIT_LITERAL_PATHSPECS=1").Run(ctx,
		"diff-tree", "-r", "-p", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", "--no-renames", from, to, "--", file)
	var edits *diff.FileDiff
	if err == nil {
		edits, err = diff.ParseFileDiff([]byte(patch + "\n"))
	}
	if err != nil {
		j.unmapped = err
		return nil
	}
	return edits.Hunks
}

// mapLine returns where edits move a line, or zero if they change it.
func mapLine(hunks []*diff.Hunk, line int) int {
	shift := 0
	for _, hunk := range hunks {
		start, count := int(hunk.OrigStartLine), int(hunk.OrigLines)
		if count == 0 { // an insertion is numbered by the line before it
			start++
		}
		if line < start {
			break
		} else if line < start+count {
			return 0
		}
		shift += int(hunk.NewLines) - count
	}
	return line + shift
}
