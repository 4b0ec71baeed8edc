package check_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/load"
)

func inspect(t gfttest.TB, files map[string]string) *check.Info {
	module, err := load.NewLoader(gfttest.Source(files)).Load("main.gft")
	if err != nil {
		t.Fatalf("%v", err)
	}
	return check.NewInfo((&check.Checker{Recover: true}).Check(module))
}

var markPattern = regexp.MustCompile(`(\w+)([#@])([\d,]*\d|\?)`)

// expectNames checks files in which `name#1` is a definition, `name@1,2` a use of two, and `name@?`
// an undefined name. It returns the ties, by those numbers.
func expectNames(t *testing.T, marked map[string]string) (ties []string) {
	t.Helper()
	files, numbers, want := map[string]string{}, map[string]string{}, map[string]string{}
	for name, text := range marked {
		files[name] = markPattern.ReplaceAllString(text, "$1")
		removed := 0
		for _, at := range markPattern.FindAllStringSubmatchIndex(text, -1) {
			key := fmt.Sprint(name, ":", at[0]-removed, ":", text[at[2]:at[3]])
			if want[key] = text[at[4]:at[1]]; text[at[4]] == '#' {
				numbers[key] = text[at[6]:at[7]]
			}
			removed += at[1] - at[4]
		}
	}
	keyOf := func(at diag.Place) string {
		return fmt.Sprint(at.File.Name, ":", at.Start, ":", at.File.Slice(at.Span))
	}
	list := func(defs []*check.Def) string {
		var all []string
		for _, def := range defs {
			all = append(all, numbers[keyOf(def.Place)])
		}
		slices.Sort(all)
		return strings.Join(slices.Compact(all), ",")
	}
	info := inspect(t, files)
	for _, name := range info.Names {
		got := "@" + list(name.Defs)
		if name.IsDef() {
			got = "#" + got[1:]
		} else if len(name.Defs) == 0 {
			got = "@?"
		}
		if key := keyOf(name.Place); got != want[key] {
			t.Errorf("%s is %s, want %q", key, got, want[key])
		}
		delete(want, keyOf(name.Place))
	}
	if len(want) > 0 {
		t.Errorf("names are missing: %v", want)
	}
	for _, tie := range info.Ties {
		ties = append(ties, list(tie))
	}
	slices.Sort(ties)
	return slices.Compact(ties)
}

func TestInfo(t *testing.T) {
	ties := expectNames(t, map[string]string{
		"lib.gft": `node Plan#1(model: m, budget: 1/1) { reads: [Job@10.text@11]
			produces Work#2 { tasks#3: List<Task#4 { size#5: enum(low#6, high#7) }>  level#8: enum(low#9) } }`,
		"main.gft": `import { Plan@1 } from "./lib.gft"
			context Job#10(max_tokens: 1) { text#11: String }
			memory Log#12(max_tokens: 1) { note#13: String  unsaved#14: Int }
			node Do#15(model: m, budget: 1/1) { reads: [Work@2.{tasks@3, level@8}, Plan@1, Done@16,20.note@17,21] writes: [Log@12.note@13]
				on_failure: fallback(Spare@22)  produces Done#16 { note#17: String  unsaved#18: Int } }
			node Redo#19(model: m, budget: 1/1) { produces Done#20 { note#21: String } }
			node Spare#22(model: m, budget: 1/1) { produces { unsaved#23: Int } }
			edge Plan@1 -> Do@15 | select(tasks@3) | filter(tasks@3, size@5 >= high@7)
			edge Plan@1 -> { when level@8 == "low@9" -> Do@15  when(Plan@1.output.level@8 != low@9): done  when n@26 > 1 -> Redo@19 }
			graph Main#24(input: Job@10, output: Done@16,20, budget: 1, text#25: String = Plan) {
				let n#26 = 1 -> Plan@1
				-> foreach(Plan@1.output.tasks@3 as task#27, max_iterations: 1) {
					let copy#28 = (task@27) -> Sub@29(who@30: Do@15, label@31: "${text@25} ${copy@28.size@5 == "low@6"} low")
				} -> done }
			graph Sub#29(input: Job@10, output: Work@2, budget: 1, who#30: Node = Redo@19, label#31: String) {
				who@30 -> foreach(who@30.output.note@17,21 as n#32, max_iterations: 1) { let x#33 = len(n@32) + Plan@1.gone@? } -> done }`,
	})
	if want := []string{"13,17", "16,20", "17,21", "18,23"}; !slices.Equal(ties, want) {
		t.Errorf("ties are %q, want %q", ties, want)
	}
}

func TestInfoOfBrokenFiles(t *testing.T) {
	expectNames(t, map[string]string{
		"lib.gft": "context Job#1(max_tokens: ) { text#2: String }",
		"main.gft": `import { Job@1, Gone@? } from "./lib.gft"
			node A#3(model: ) { reads: [Nope@?, Job@1.text@2 )
				produces Out#4 { n#5: Int } }
			edge A@3 -> Nope@? | drop(n@5)
			graph G#6(input: Job@1) { A@3 -> -> let x#7 = A@3.n@5 + -> Nope@?(a@?: A@3)`,
	})
}

func TestInfoSurvivesAnyCut(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		text := gfttest.Draw(t, gfttest.Shape{Cycles: true}).String()
		for range rapid.IntRange(1, 12).Draw(t, "cuts") {
			start := rapid.IntRange(0, len(text)).Draw(t, "start")
			text = text[:start] + text[min(start+rapid.IntRange(1, 9).Draw(t, "length"), len(text)):]
		}
		for _, name := range inspect(t, map[string]string{"main.gft": text}).Names {
			for _, def := range name.Defs {
				if spelt := name.File.Slice(name.Span); def.Name != strings.Trim(spelt, `"`) {
					t.Fatalf("%q refers to %q in\n%s", spelt, def.Name, text)
				}
			}
		}
	})
}

func TestInfoListsADefinitionOnce(t *testing.T) {
	text := "node A(model: m, budget: 1/1) { produces O { n: Int } } graph G { A let v0 = A"
	for i := range 100 {
		text += fmt.Sprintf(" let v%d = v%d ?? v%[2]d", i+1, i)
	}
	names := inspect(t, map[string]string{"main.gft": text + " let last = v100.n }"}).Names
	if use := names[len(names)-2]; len(use.Defs) != 1 || use.Defs[0].Name != "n" {
		t.Errorf("`v100.n` has %d definitions", len(use.Defs))
	}
}
