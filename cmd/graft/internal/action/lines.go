package action

import (
	"context"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/go-diff/diff"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/compiler/load"
)

// lineMap returns how the lines that were judged map to those of the pull request's head, which
// GitHub places comments and annotations by. It fetches that head when it is first asked.
func (j *job) lineMap(ctx context.Context) github.LineMap {
	if j.event.Pull == nil || j.event.Pull.Head.SHA == j.head {
		return func(_ string, line int) int { return line }
	}
	fetchHead := sync.OnceValue(func() error { return j.fetchPullHead(ctx) })
	edits := map[string]map[string][]*diff.Hunk{} // by pathspec and file
	return func(file string, line int) int {
		if line == 0 {
			return 0
		}
		pathspec := ":(literal)" + file
		if kind := path.Ext(file); kind == load.Extension || kind == ".md" { // one diff for all sources, and one for all harness files
			pathspec = "*" + kind
		}
		if _, asked := edits[pathspec]; !asked && j.unmapped == nil {
			if j.unmapped = fetchHead(); j.unmapped == nil {
				edits[pathspec], j.unmapped = j.diffToPullHead(ctx, pathspec)
			}
		}
		return mapLine(edits[pathspec][file], line)
	}
}

// diffToPullHead returns where the judged commit differs from the pull request's head, by file.
// The hunks have no context and no body.
func (j *job) diffToPullHead(ctx context.Context, pathspec string) (map[string][]*diff.Hunk, error) {
	patch, err := j.history.Repo(ctx, j.checkout.root).Run(ctx, "-c", "core.quotePath=true", "diff-tree", "-r", "-p", "--unified=0", "--no-prefix",
		"--text", "--no-ext-diff", "--no-textconv", "--no-renames", j.head, j.event.Pull.Head.SHA, "--", pathspec)
	edits := map[string][]*diff.Hunk{}
	var file string
	// Only these two kinds of header cannot be mistaken for a line of a file.
	for line := range strings.SplitSeq(patch, "\n") {
		if twice, ok := strings.CutPrefix(line, "diff --git "); ok {
			file = twice[:len(twice)/2]
			if strings.HasPrefix(file, `"`) {
				file, _ = strconv.Unquote(file)
			}
		} else if strings.HasPrefix(line, "@@ ") {
			hunks, err := diff.ParseHunks([]byte(line + "\n"))
			if err != nil {
				return nil, err
			}
			edits[file] = append(edits[file], hunks...)
		}
	}
	return edits, err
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
