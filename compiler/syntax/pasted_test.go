package syntax_test

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
)

const clean = `// Grades essays.
context Essay(max_tokens: 12000) { lines: List<String> }
node grade_it(model: opus, budget: 4k/1k) { produces Mark { points: Int  good: Bool } }
edge grade_it -> { when points >= 1500 -> done  when good == true -> done  else -> done }
graph G(input: Essay, output: Mark, budget: 1250000) {
  grade_it -> foreach(grade_it.output.lines as line, max_iterations: 2) { grade_it } -> done
}
`

// Each mistake gets one finding, which names the cause and whose fix gives back the clean text.
func TestPastedTextIsFixed(t *testing.T) {
	with := func(right, wrong string) string { return strings.Replace(clean, right, wrong, 1) }
	margin := func(prefix string) string { return regexp.MustCompile(`(?m)^(.)`).ReplaceAllString(clean, prefix+"$1") }
	for text, cause := range map[string]string{
		"```graft\n" + clean + "```\n":                            "Markdown",
		"Here's a draft:\n\n~~~\n" + clean + "~~~\nIt's short.\n": "Markdown",
		clean + "```":            "Markdown",
		margin("> "):             "quoted message",
		margin("+"):              "diff",
		margin(" 12 "):           "line number",
		html.EscapeString(clean): "HTML",
		strings.ReplaceAll(clean, "\n", "\u2028"):    "U+2028",
		with("\n", "\u0085"):                         "U+0085",
		with("}\n", "}\u2029"):                       "U+2029",
		with("12000", "12,000"):                      "not grouped",
		with("1250000", "1 250 000"):                 "not grouped",
		with("1500", "1\u202f500"):                   "not grouped",
		with("opus", "claude-opus-4-1"):              "API's id",
		with("opus", `"us.anthropic.claude-opus"`):   "API's id",
		with("grade_it", "grade-it"):                 "cannot hold `-`",
		with("else", "otherwise"):                    "`else`",
		with("node", "agent"):                        "`node`",
		with(">=", "≥"):                              "`>=`",
		with("->", "-->"):                            "`->`",
		with("good == true", "good"):                 "comparison",
		with("output.lines", "lines"):                "`output.`",
		with("{ grade_it }", "{ grade_it -> done }"): "only a graph",
	} {
		found := parse(text).Diagnostics
		if len(found) != 1 || !strings.Contains(found[0].Message, cause) || found[0].Fix == nil {
			t.Errorf("want one finding about %s, with a fix, got\n%s", cause, gfttest.Describe(found))
			continue
		}
		for _, edit := range slices.Backward(found[0].Fix.Edits) {
			text = text[:edit.Start] + edit.Text + text[edit.End:]
		}
		if text != clean {
			t.Errorf("the fix for %s gives\n%s", cause, text)
		}
	}
}

func TestCommentsMayHoldWhatCodeMayNot(t *testing.T) {
	const comments = "/*\n```\n*/\n// 1,000 &gt; a-b\u2028\n/* \u2028 */\n"
	mustParse(t, comments+clean)
	if found := parse(comments + clean + "node").Diagnostics; len(found) != 1 || !strings.Contains(found[0].Message, "end of the file") {
		t.Errorf("got %s", gfttest.Describe(found))
	}
	if found := parse("/// caf\xe9\n" + clean).Diagnostics; len(found) != 1 || !strings.Contains(found[0].Message, "not UTF-8") {
		t.Errorf("got %s", gfttest.Describe(found))
	}
}
