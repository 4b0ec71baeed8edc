package syntax_test

import (
	"strings"
	"testing"
)

func TestDocComments(t *testing.T) {
	const node = "node N(model: m, budget: 1/1) { produces O {} }"
	for above, want := range map[string]string{
		"/// Sort it.\n": "Sort it.",
		"///\n///One\n///\n  ///   - two  \n///\n":           "One\n\n  - two",
		"/// a\n// graft:ignore X\n/* c\n\n*/\n/// b\n":      "a\nb",
		"/// a\n/// graft:ignore X\n// plain\n//// four\n":   "a",
		"/// far\n \t\n/// near\n":                           "near",
		"/// far\n\n":                                        "",
		"edge A -> B /// about the edge\n":                   "",
		"/// about the edge\nedge A -> B\n":                  "",
		"/* /// in a block */\n/** neither is this one */\n": "",
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll(above, "\n", lineEnd) + node
			if got := mustParse(t, roundTrip(t, text)).Nodes[0].Doc; got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestDocCommentsOnStoresAndFields(t *testing.T) {
	const text = `/// kept
memory M(max_tokens: 1) { /// beside the brace
  a: Int /// beside a
  /// first
  b: List<S {
    /// inner
    c: Int  d: Int
  }>
  /// before a comma
  , e: Int
  , /// after a comma
  f: Int
}`
	const want = `{Memories=[{Name=M Doc=kept MaxTokens=1 Fields=[a:Int first/b:List<S { c: Int  d: Int }>/c:inner e:Int f:Int]}]}`
	if got := tree(mustParse(t, roundTrip(t, text))); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if fields := mustParse(t, text).Memories[0].Fields; !fields.Documented || !fields.Find("b").Type.Elem.Fields.Documented {
		t.Error("the fields are not marked as documented")
	}
}
