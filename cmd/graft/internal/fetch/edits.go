package fetch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/compiler/load"
)

// EditsDigest hashes what a change does to .gft files, links and submodules. It leaves out line numbers,
// so it stays the same when the change is rebased. It is "" if git fails.
func (h *History) EditsDigest(ctx context.Context, base, head string) string {
	entries, err := h.temp.Run(ctx, "diff-tree", "-r", base, head)
	if err != nil {
		return ""
	}
	patch, err := h.temp.Run(ctx, "diff-tree", "-r", "-p", "--unified=0", "--text", base, head, "--", "*"+load.Extension)
	if err != nil {
		return ""
	}
	sum := sha256.New()
	for entry := range strings.Lines(entries) { // :mode mode id id status, a tab, the name
		if mode := strings.Fields(entry)[1]; mode == "120000" || mode == "160000" {
			fmt.Fprintln(sum, strings.TrimSpace(entry))
		}
	}
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "@@ ") { // keep only the name of the enclosing declaration, which follows the numbers
			_, line, _ = strings.Cut(line, " @@")
			line, _, _ = strings.Cut(line, "(")
		}
		if !strings.HasPrefix(line, "index ") {
			fmt.Fprint(sum, line)
		}
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}
