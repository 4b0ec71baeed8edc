package action

import (
	"strings"
	"testing"
)

// A mean run sends 1,000 tokens and receives 1,000. That is $0.012, and each 1,000 more in add $0.002.
func TestDollarsAMonthAreGatedByTheBasesFile(t *testing.T) {
	const usage = "pipelines:\n  \"review.gft#Review\": {runs-per-month: 103000}\n"
	base := project()
	base[".graft-usage.yml"] = usage
	f := setup(t, base)
	p := f.openPull(files{"shared.gft": library("3k")})
	f.judge(p, nil).exits(0)
	comment := only(t, p.Comments).GetBody()
	has(t, comment, "**Graft: +$412 a month · passed")
	has(t, comment, "+$412 from `ReviewWriter`, 2,000 → 4,000 tokens a call")

	gate := with{"max-monthly-increase": "$100"}
	has(t, f.judge(p, gate).exits(1).summary, "costs $412 a month more, up from $1,236")
	f.judge(p, with{"max-monthly-increase": "34%"}).exits(0)
	p.Push(files{".graft-usage.yml": strings.Replace(usage, "103000", "1", 1)})
	has(t, f.judge(p, gate).exits(1).summary, "+$412 a month")
	p.SetLabel(reviewer, label, true)
	f.onPull(p, "labeled").clone().run(gate).exits(0)

	p.Push(files{".graft-usage.yml": "pipelines:\n  review.gft: 3\n"})
	has(t, f.judge(p, gate).exits(2).log, ".graft-usage.yml:2")
}
