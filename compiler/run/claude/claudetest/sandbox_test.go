//go:build contract

package claudetest_test

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/run/claude/claudetest"
)

func TestContractSandboxIsSealed(t *testing.T) {
	t.Setenv("GRAFT_TEST_SECRET", "outside")
	box := claudetest.New(t, claudetest.Fitting)
	if got := box.Run("env").Stdout; strings.Contains(got, "outside") || !strings.Contains(got, "ANTHROPIC_API_KEY=placeholder\n") {
		t.Errorf("the environment is:\n%s", got)
	}
	if got := box.Run("sh", "-c", "ls -A /etc; ls -A ~; ls -A /usr/local").Stdout; strings.TrimPrefix(got, "alternatives\n") != "" {
		t.Errorf("/etc, the home and /usr/local hold:\n%s", got)
	}
	got := box.Run("claude", "-p", "Hello.")
	if exchanges := box.Exchanges(); got.Stdout != "Done.\n" || len(exchanges) != 1 || !strings.Contains(exchanges[0].Prompt(), "Hello.") {
		t.Errorf("after %d requests: %+v", len(exchanges), got)
	}
}
