package compare_test

import (
	"fmt"
	"strings"
	"testing"
)

// Work is a sonnet node, at $2 a million tokens in and $10 out. It reads 1,500 tokens, and writes 200.
func TestAnEditedUsageEntrySaysWhatMoved(t *testing.T) {
	const measured, fewer = "has new measurements in `.graft-usage.yml`", "went from 100,000 runs a month to 50,000 runs a month in `.graft-usage.yml`"
	const longer = "1,700 → 2,500 tokens a run; `Work`, 1,700 → 2,500 tokens a call"
	uncounted := with(mainUsage, "runs-per-month: 100k", "")
	for _, c := range []struct{ name, base, head, source, want string }{
		{"longer answers", mainUsage, with(mainUsage, "20%", "100%"), pipeline, "+800 " + measured + ": $500.00 → $1300.00 a month; " + longer},
		{"fewer runs", mainUsage, with(mainUsage, "100k", "50k"), pipeline, "-250 " + fewer + ": $500.00 → $250.00 a month"},
		{"no run count", uncounted, with(uncounted, "20%", "100%"), pipeline, "+0 " + measured + ": " + longer},
		{"no figure moves", mainUsage, with(mainUsage, "runs: 200", "runs: 300"), pipeline, "+0 " + measured},
		{"with a dearer model", mainUsage, with(mainUsage, "100k", "50k"), with(pipeline, "sonnet", "opus"), "-500 " + fewer + ": $1000.00 → $500.00 a month"},
		{"a node renamed in both", mainUsage, with(mainUsage, "Work", "Toil"), with(pipeline, "Work", "Toil"), "+0 " + measured + ": it follows a rename, and no figure changes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := compare(t, used(files{"a.gft": pipeline, ".graft-usage.yml": c.base}), used(files{"a.gft": c.source, ".graft-usage.yml": c.head}))
			if got := fmt.Sprintf("%+.0f%s", d.UsageDelta, strings.TrimPrefix(strings.Join(d.Config, "\n"), "`a.gft#Main`")); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
