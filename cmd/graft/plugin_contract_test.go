//go:build contract

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/run/claude/claudetest"
)

// The client accepts the plugin, offers its primer, and passes the server's findings to the model.
func TestContractPlugin(t *testing.T) {
	const broken = "node Writer(model: sonnet, budget: 1k/1k) {\n  reads: [Tikcet]\n  produces Draft { text: String }\n}\ngraph Main { Writer }\n"
	const finding = "`Tikcet`, which is not declared"
	box := claudetest.New(t, func(r *claudetest.Request) claudetest.Response {
		block := claudetest.Say("Done.")
		switch turns := len(r.Results()); {
		case turns == 0:
			block = claudetest.Use("Write", object{"file_path": claudetest.Project + "/a.gft", "content": broken})
		case turns < 20 && !strings.Contains(r.Body, finding): // findings arrive in the background
			block = claudetest.Use("Bash", object{"command": "sleep 0.5"})
		}
		return claudetest.Response{Blocks: []claudetest.Block{block}}
	})
	if err := os.CopyFS(filepath.Join(box.Dir, "plugin"), os.DirFS("../claude-plugin")); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{
		"plugin validate --strict plugin/.claude-plugin/plugin.json",
		"plugin validate --strict plugin/.claude-plugin/marketplace.json",
		"plugin marketplace add ./plugin",
		"plugin install graft@graft-lang",
		"-p go --allowedTools Write,Bash",
	} {
		if got := box.Run(append([]string{"claude"}, strings.Fields(command)...)...); got.Status != 0 {
			t.Fatalf("claude %s: %+v", command, got)
		}
	}
	requests := box.Exchanges()
	for _, want := range []string{"The syntax and rules of Graft", finding} {
		if !strings.Contains(requests[len(requests)-1].Body, want) {
			t.Errorf("in %d requests the model was not told %q", len(requests), want)
		}
	}
}
