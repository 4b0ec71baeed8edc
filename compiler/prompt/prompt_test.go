package prompt_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/prompt"
)

const library = `
/// What the customer wrote.
context Ticket(max_tokens: 1k) {
  /// May hold markup.
  text: String
  /// Not read here.
  id: Int
  people: List<Person {
    /// As they signed.
    name: String
  }>
}

// A note for the team.
/// Sort the ticket.
/// Say "unsure" if you are.
node Sorter(model: haiku, budget: 2k/200) {
  reads: [Ticket.text, Ticket.people]
  writes: [Log]
  produces Triage {
    /// One "short" line.
    why: Optional<TokenBounded<String, 10>>
    score: Float(0..1)
    files: Map<enum(a, b), FilePath>
  }
}`

const importer = `import { Ticket, Sorter } from "./library.gft"
memory Log(max_tokens: 500) {
  /// The latest reason.
  why: Optional<String>
  /// Not saved here.
  count: Int
}
graph G(input: Ticket, output: Triage, budget: 9k) { Sorter -> done }`

func TestInstructionsReachThePromptAcrossAnImport(t *testing.T) {
	node := gfttest.Load(t, map[string]string{"library.gft": library, "main.gft": importer}, "main.gft").Node("Sorter")
	system, schema := prompt.System(node), prompt.Schema(&node.Decl.Fields)
	gfttest.Golden(t, "testdata/sorter.golden", system+"\n"+schema+"\n")
	if !json.Valid([]byte(schema)) {
		t.Error("the schema is not JSON")
	}
}

func TestMeasureTellsInstructionsFromTheRest(t *testing.T) {
	measure := func(edit *strings.Replacer) prompt.Size {
		files := map[string]string{"library.gft": edit.Replace(library), "main.gft": edit.Replace(importer)}
		return prompt.Measure(gfttest.Load(t, files, "main.gft").Nodes[0])
	}
	with, without := measure(strings.NewReplacer()), measure(strings.NewReplacer("///", "//"))
	if without.Instructions != 0 || with.Instructions != with.Bytes-without.Bytes || with.Schema != without.Schema {
		t.Errorf("%+v with instructions, %+v without", with, without)
	}
	if renamed := measure(strings.NewReplacer("Sorter", "S", "Ticket", "CustomerTicket", "Log", "Journal", "/200", "/2k")); renamed != with {
		t.Errorf("renaming turns %+v into %+v", with, renamed)
	}
}

func TestMeasuringAllocatesNothing(t *testing.T) {
	node := gfttest.Program(t, `context C(max_tokens: 1k) { s: String }
		/// Be brief.
		node A(model: haiku, budget: 1k/100) { reads: [C] produces Out { r: Float(0..1)  l: List<I { s: TokenBounded<String, 50> }> } }`).Nodes[0]
	if allocations := testing.AllocsPerRun(10, func() { prompt.Measure(node) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestARetrysNoteIsShort(t *testing.T) {
	for _, unit := range []string{"x", `"`, "é", "\x01", "\u2028", "😀"} {
		text := (&prompt.Message{Refused: strings.Repeat(unit, 300)}).String()
		note := len(text) - len(new(prompt.Message).String())
		if note > 200 || note < 190 || !json.Valid([]byte(text)) || !utf8.ValidString(text) {
			t.Errorf("a note of %d bytes: %s", note, text)
		}
	}
}
