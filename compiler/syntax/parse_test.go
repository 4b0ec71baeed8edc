package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

func TestFindings(t *testing.T) {
	gfttest.Fixtures(t, "testdata/errors/*.txtar", func(_ *testing.T, files map[string]string, name string) diag.List {
		return parse(files[name]).Diagnostics
	})
}

func TestTrees(t *testing.T) {
	for source, want := range map[string]string{
		`import { A, B } from "./a b.gft"`: `{Imports=[{Names=[A B] Path=./a b.gft}]}`,
		`memory M(max_tokens: 4k, storage: file) { input: Float(0..1) node: Map<String, List<P { a: enum(if, b) b: Bool }>> }`:                     `{Memories=[{Name=M MaxTokens=4000 Fields=[input:Float(0..1) node:Map<String, List<P { a: enum(if, b)  b: Bool }>>]}]}`,
		`context C(max_tokens: 1) { a: list b: list { c: Int } d: TokenBounded<Optional<FileDiff>, 9> }`:                                           `{Contexts=[{Name=C MaxTokens=1 Fields=[a:list b:list { c: Int } d:TokenBounded<Optional<FileDiff>, 9>]}]}`,
		`node N(model: m, budget: 2k/1) { produces O {} reads: [A, B.b, C.{c, d}] writes: [M.a] tools: [skip] on_failure: retry(2, fallback(F)) }`: `{Nodes=[{Name=N Model=m In=2000 Out=1 Reads=[{Name=A} {Name=B Fields=[b]} {Name=C Fields=[c d]}] Writes=[{Memory=M Field=a}] Tools=[skip] Failure={Retries=2 Fallback=F} Output=O}]}`,
		`node N(model: m, max_tokens: 5) { on_failure: skip produces {} }`:                                                                         `{Nodes=[{Name=N Model=m In=5 Out=5 Failure={Skip=true}}]}`,
		`edge A -> B | select(a, b) | drop(c) | filter(d, e >= high) | compact | truncate(1k)`:                                                     `{Edges=[{From=A To=B Transforms=[select(a, b) drop(c) filter(d, e >= high) compact truncate(1000)]}]}`,
		`edge A -> { when a != "\${" -> B when b < 2k -> C else -> done }`:                                                                         `{Edges=[{From=A Branches=[{When=a != "\${" Target=B} {When=b < 2000 Target=C} {Target=done}]}]}`,
		`edge A -> L { when(A.output.a == true): B else: done }`:                                                                                   `{Edges=[{From=A Branches=[{When=a == true Target=B} {Target=done}]}]}`,
		`graph G(input: I, output: O, budget: 1k, w: Node = A) { H(a: 1) -> done }`:                                                                `{Graphs=[{Name=G HasHeader=true Input=I Output=O Budget=1000 Params=[{Name=w Type=Node Default=A}] Steps=[{Kind=1 Name=H Args=[{Name=a Value=1}]}]}]}`,
		`graph G { parallel { A -> B C } foreach(A.output.a as b) { D E } }`:                                                                       `{Graphs=[{Name=G Steps=[{Kind=3 Branches=[[{Name=A} {Name=B}] [{Name=C}]]} {Kind=4 Name=A Loop={Field=a Binding=b Body=[{Name=D} {Name=E}]}}]}]}`,
	} {
		if got := tree(mustParse(t, source)); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func letValue(t *testing.T, expr string) (*syntax.File, *syntax.Expr) {
	t.Helper()
	file := mustParse(t, "graph G { let x = "+expr+" }")
	return file, file.Graphs[0].Steps[0].Value
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		`1 - 2 + 3 * 4 / 5 % 6`:                   `(1 - 2 + (3 * 4 / 5 % 6))`,
		`a ?? b || c && d == e < f + 1`:           `(a ?? (b || (c && (d == e < (f + 1)))))`,
		`a * b + c ?? d`:                          `(((a * b) + c) ?? d)`,
		`-a.input * !(b)`:                         `(-(a.input) * !(paren(b)))`,
		`if a then 1 else if b then 2 else 3 + 4`: `if(a 1 if(b 2 (3 + 4)))`,
		`max(len(), 0.5) + 2k`:                    `(max(len() 0.5) + 2000)`,
		`input + true`:                            `(input + true)`,
		`"a // ${b ?? "}${c}"} \${d} {e}"`:        `template("a // " (b ?? template("}" c)) " \${d} {e}")`,
	} {
		if _, e := letValue(t, source); dumpExpr(e) != want {
			t.Errorf("%s\n got %s\nwant %s", source, dumpExpr(e), want)
		}
	}
}

func TestInterpolationsHaveExactSpans(t *testing.T) {
	file, e := letValue(t, `"é ${ a.b + 1 }${"c"}!"`)
	var got []string
	for _, operand := range e.Operands {
		got = append(got, file.Source.Slice(operand.Span))
	}
	if want := []string{"é ", "a.b + 1", `"c"`, "!"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOneFinding(t *testing.T) {
	const context = "context A(max_tokens: 1) {"
	for name, test := range map[string]struct{ source, code, words string }{
		"binary":            {"\x7fELF\x02 ) ;\x00\x00\xff", "PARSE_INVALID_TOKEN", "binary"},
		"UTF-16, no mark":   {"n\x00o\x00d\x00e\x00", "PARSE_INVALID_TOKEN", "UTF-16"},
		"binary, no NUL":    {"GIF89a ; # \n\x01\xfe\xff ) \x80", "PARSE_INVALID_TOKEN", "not UTF-8"},
		"Latin-1 in string": {"import { A } from \"caf\xe9.gft\"", "PARSE_INVALID_TOKEN", "not UTF-8"},
		"open string":       {"import { A } from \"a.gft\nedge A -> B", "PARSE_INVALID_TOKEN", "never closed"},
		"curly closer":      {`import { A } from "a.gft”`, "PARSE_INVALID_TOKEN", "curly quote"},
		"open ${":           {"graph G {\nlet x = \"a ${b\"\n}", "PARSE_INVALID_TOKEN", "`${` in this string"},
		"no-break space":    {"context\u00a0A(max_tokens: 1) {}", "PARSE_INVALID_TOKEN", "no-break space"},
		"no-break indents":  {context + "\n\u00a0 \u00a0 a: Int\n\u00a0\u00a0b: Int }", "PARSE_INVALID_TOKEN", "no-break space"},
		"zero width":        {context + "\u200b}", "PARSE_INVALID_TOKEN", "invisible"},
		"conflict":          {"<<<<<<< HEAD\n" + context + "\n=======\n" + context + "\n>>>>>>> topic\n}", "PARSE_INVALID_TOKEN", "merge conflict"},
		"conflict, diff3":   {context + "\n<<<<<<< a\n||||||| b\nx\n=======\ny\n>>>>>>> c\n}", "PARSE_INVALID_TOKEN", "merge conflict"},
		"last marker":       {context + "\n>>>>>>> topic\n}", "PARSE_INVALID_TOKEN", "merge conflict"},
		"end of the file":   {"edge A ->", "PARSE_UNEXPECTED_TOKEN", "end of the file"},
		"parentheses":       {"graph G { let x = " + strings.Repeat("(", 1_000_000), "INPUT_LIMIT", "200"},
		"signs":             {"graph G { let x = " + strings.Repeat("!", 201) + "a }", "INPUT_LIMIT", "200"},
		"strings":           {"graph G { let x = " + strings.Repeat(`"${`, 100_000), "INPUT_LIMIT", "200"},
		"lists":             {context + "a: " + strings.Repeat("List<", 100_000), "INPUT_LIMIT", "200"},
		"structs":           {context + strings.Repeat("a: S {\n", 300) + strings.Repeat("b: Int }\n", 301), "INPUT_LIMIT", "200"},
		"blocks":            {"graph G { " + strings.Repeat("parallel { A ", 100_000), "INPUT_LIMIT", "200"},
		"only brackets":     {strings.Repeat("{[(", 400_000), "PARSE_UNEXPECTED_TOKEN", "expected a declaration"},
		"a long name":       {strings.Repeat("x", 1<<20), "PARSE_UNEXPECTED_TOKEN", "x…`"},
	} {
		got := parse(test.source).Diagnostics
		if len(got) != 1 || string(got[0].Code) != test.code || !strings.Contains(got[0].Message, test.words) {
			t.Errorf("%s: want one %s about %q, got\n%.600s", name, test.code, test.words, gfttest.Describe(got))
		}
	}
}

func TestOneSlipGivesOneFinding(t *testing.T) {
	for _, text := range examples(t) {
		for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
			token := text[at[0]:at[1]]
			for _, slip := range []string{" ", token + " " + token, " word ", "@"} {
				if got := parse(text[:at[0]] + slip + text[at[1]:]).Diagnostics; len(got) > 1 && got.HasErrors() {
					t.Errorf("%q in place of %q:\n%s", slip, token, gfttest.Describe(got))
				}
			}
		}
	}
}

func TestWithinTheLimits(t *testing.T) {
	letValue(t, strings.Repeat("(", 200)+"1"+strings.Repeat(")", 200))
	if _, sum := letValue(t, "1"+strings.Repeat(" + 1", 499_999)); len(sum.Operands) != 500_000 {
		t.Errorf("the sum has %d terms", len(sum.Operands))
	}
	if file := mustParse(t, "// caf\xe9\r/* \xff */\r\nedge A -> B"); len(file.Comments) != 2 || len(file.Edges) != 1 {
		t.Errorf("got %d comments and %s", len(file.Comments), tree(file))
	}
}

func TestErrorsAreCapped(t *testing.T) {
	if got := len(parse(strings.Repeat("context A(max_tokens: 1K) {}\n", 1000)).Diagnostics); got != 50 {
		t.Errorf("got %d errors, want 50", got)
	}
}

func TestParseImports(t *testing.T) {
	const source = "// lib\nimport { A } from \"a.gft\"\nimport { } from\nimport { B } from \"b.gft\"\nnode (\nimport { C } from \"c.gft\""
	imports := syntax.ParseImports(&diag.File{Text: source})
	if len(imports) != 2 || imports[0].Path != "a.gft" || imports[1].Path != "b.gft" {
		t.Errorf("got %+v", imports)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := parse(text)
		whole := diag.Span{End: int32(len(text))}
		for _, d := range file.Diagnostics {
			if d.Start > d.End || !whole.Contains(d.Span) || d.Message == "" || strings.ContainsAny(d.Message, "\r\n") {
				t.Fatalf("bad finding %+v", d)
			}
			if d.Fix == nil {
				continue
			}
			var end int32
			for _, edit := range d.Fix.Edits {
				if edit.Start < end || edit.Start > edit.End || !whole.Contains(edit.Span) {
					t.Fatalf("bad edits %+v", d.Fix)
				}
				end = edit.End
			}
		}
		if header := syntax.ParseImports(file.Source); !file.Diagnostics.HasErrors() && len(header) != len(file.Imports) {
			t.Fatalf("the header has %d imports, the file %d", len(header), len(file.Imports))
		}
	})
}

func BenchmarkParse(b *testing.B) {
	var files []*diag.File
	var size int64
	for _, text := range examples(b) {
		files = append(files, &diag.File{Text: text})
		size += int64(len(text))
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, file := range files {
			syntax.Parse(file)
		}
	}
}

func TestBrokenDeclarationsKeepWhatParses(t *testing.T) {
	for source, want := range map[string]string{
		"context C(max_tokens: ) { a: Int  b Int\n c: Bool }":               `{Contexts=[{Name=C Fields=[a:Int b:list c:Bool]}]}`,
		"node N(model: , budget: 1/1) { reads: [A] produces O { a: Int } }": `{Nodes=[{Name=N Reads=[{Name=A}] Output=O Fields=[a:Int]}]}`,
		"node N(model: m\nedge A -> B":                                      `{Nodes=[{Name=N Model=m}] Edges=[{From=A To=B}]}`,
		"graph G(input: I) { A -> B C -> let x = -> D -> done }":            `{Graphs=[{Name=G HasHeader=true Input=I Steps=[{Name=A} {Name=B} {Kind=2 Name=x Value=0} {Name=D}]}]}`,
	} {
		if file := parse(source); tree(file) != want || len(file.Diagnostics) > 2 {
			t.Errorf("%s\n got %s\nwant %s\n%s", source, tree(file), want, gfttest.Describe(file.Diagnostics))
		}
	}
}
