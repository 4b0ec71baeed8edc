package tools_test

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/compiler/tools"
)

func TestAccess(t *testing.T) {
	commands := tools.Commands{"lint": {"make vet", "ruff check"}}
	for _, c := range []struct{ declared, tools, allowed, err string }{
		{declared: ""},
		{declared: "browser", tools: "WebFetch WebSearch"},
		{declared: "file_read ast_parse Grep", tools: "Read Glob Grep"},
		{declared: "file_write mcp__a__b", tools: "Write Edit mcp__a__b"},
		{declared: "lint", tools: "Bash", allowed: "listed"},
		{declared: "test_run", tools: "Bash", err: "`tools.test_run` in .graft.yml"},
		{declared: "test_run lint", tools: "Bash", allowed: "listed", err: "`tools.test_run`"},
		{declared: "test_run terminal", tools: "Bash", allowed: "all"},
		{declared: "Bash Monitor", tools: "Bash Monitor", allowed: "all"},
		{declared: "PowerShell", err: "runs any command"},
	} {
		node := new(syntax.Node)
		for name := range strings.FieldsSeq(c.declared) {
			node.Tools = append(node.Tools, syntax.Ident{Name: name})
		}
		access, err := tools.Of(node, commands)
		if got := strings.Join(access.Tools, " "); got != c.tools {
			t.Errorf("[%s] gives %q, want %q", c.declared, got, c.tools)
		}
		if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
			t.Errorf("[%s]: the error is %v, want %q", c.declared, err, c.err)
		}
		for command, listed := range map[string]bool{
			"make vet": true, " ruff check\n": true,
			"": false, "make": false, "make vet clean": false, "make vet; ls": false, "make vet\nruff check": false, "X=1 make vet": false,
		} {
			if want := c.allowed == "all" || c.allowed == "listed" && listed; access.Allows(command) != want {
				t.Errorf("[%s] allows %q: %v", c.declared, command, !want)
			}
		}
	}
}
