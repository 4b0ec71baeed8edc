package compare_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/result"
)

// A policyTest is a change under one configuration, which the head keeps unless it has its own.
type policyTest struct {
	name, settings string
	base, head     files
	want           string // the budget gates that trip
}

func under(settings string, f files) files {
	all := files{".graft.yml": settings}
	maps.Copy(all, f)
	return all
}

func gates(failures []result.Failure) string {
	var parts []string
	for _, f := range failures {
		if !f.Waived {
			parts = append(parts, strings.Join(strings.Fields(fmt.Sprint(f.Graph, " ", f.Gate, " ", f.Subject)), " "))
		}
	}
	return strings.Join(parts, "; ")
}

func runPolicyTests(t *testing.T, tests []policyTest) {
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			if got := gates(compare(t, under(test.settings, test.base), under(test.settings, test.head)).Failures); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// Tag costs 1,100 tokens at best and Reply 6,000. Help is the first of them, and then the second.
const helpdesk = `context Mail(max_tokens: 1k) { body: String }
context Manual(max_tokens: 5k) { pages: String }
node Tag(model: haiku, budget: 900k/100) { reads: [Mail]  produces Tags { urgent: Bool } }
node Reply(model: sonnet, budget: 900k/1k) { reads: [Manual]  produces Answer { text: String } }
graph Help(input: Mail, output: Answer, budget: 50k) { Tag -> Reply -> done }
`

func help(edits ...string) string { return with(helpdesk, edits...) }

// disguised gives everything in helpdesk another name, so that no line stays the same.
func disguised(text string) string {
	return with(text, "Mail", "Post", "Manual", "Guide", "Tags", "Marks", "Tag", "Mark", "Reply", "Respond", "Answer", "Response", "Help", "Assist")
}

const toolOnReply = "reads: [Manual]"

func withTools(tools string) string {
	return help(toolOnReply, toolOnReply+"  tools: ["+tools+"]")
}

func TestLimits(t *testing.T) {
	const budget, cost, models, tools = "limits: {budget: 50k}\n", "limits: {cost: $0.03}\n", "limits: {models: [haiku, sonnet]}\n", "limits: {tools: [file_read]}\n"
	const lab = "overrides: [{paths: [lab], limits: {budget: 900k, models: [haiku, sonnet, opus]}}]\n"
	same, large, opus := one(helpdesk), help("50k", "80k"), help("sonnet", "opus")
	headerless, unpriced := help("(input: Mail, output: Answer, budget: 50k)", ""), help("haiku", "local")
	const spare = "node Spare(model: opus, budget: 1k/100) { produces Extra { n: Int } }\n"
	library := files{"lib/l.gft": spare, "a.gft": helpdesk}
	importer := files{"lib/l.gft": spare, "a.gft": "import { Spare } from \"./lib/l.gft\"\n" + help("Tag ->", "Spare -> Tag ->")}
	runPolicyTests(t, []policyTest{
		{"a new graph at the limit", budget, files{}, same, ""},
		{"a new graph past it", budget, files{}, one(help("50k", "50001")), "Help limits.budget budget"},
		{"a new graph with no budget", budget, files{}, one(headerless), "Help limits.budget budget"},
		{"a new called graph", budget, same, one(help("Tag ->", "Part() ->") + "graph Part(input: Mail, output: Tags, budget: 60k) { Tag -> done }"), "Part limits.budget budget"},
		{"an old breach in a graph that grows", budget, one(large), one(with(large, "5k", "6k")), ""},
		{"a smaller breach", budget, one(large), one(help("50k", "70k")), ""},
		{"a larger breach", budget, one(large), one(help("50k", "81k")), "Help limits.budget budget"},
		{"an old breach, renamed and edited", budget, one(large), files{"b.gft": disguised(with(large, "5k", "6k"))}, ""},
		{"a larger breach, renamed", budget, one(large), files{"b.gft": disguised(help("50k", "81k"))}, "Assist limits.budget budget"},
		{"an old breach, copied", budget, one(large), files{"a.gft": large, "b.gft": large}, "Help limits.budget budget"},
		{"a renamed one's breach, while one with no budget is deleted", budget, files{"a.gft": helpdesk, "b.gft": with(unrelated, "(input: Photo, output: Words, budget: 3k)", "")},
			one(help("Help", "Aid", "50k", "80k")), "Aid limits.budget budget"},
		{"one without a budget, for two", budget, one(headerless), files{"b.gft": disguised(headerless), "c.gft": disguised(headerless)}, "Assist limits.budget budget"},

		{"a cost within the limit", cost, files{}, same, ""},
		{"a dearer model", cost, same, one(opus), "Help limits.cost"},
		{"an old cost that falls", cost, one(opus), one(with(opus, "5k", "4k")), ""},
		{"an old cost that rises", cost, one(opus), one(with(opus, "5k", "5010")), "Help limits.cost"},
		{"tools, whose budget costs 50 cents", "limits: {cost: 0.49}", same, one(withTools("file_read")), "Help limits.cost tools"},
		{"tools within the limit", "limits: {cost: 0.50}", same, one(withTools("file_read")), ""},
		{"an unknown cost", cost, same, one(unpriced), "Help limits.cost Tag local"},
		{"an unknown cost passed to another node", cost, one(unpriced), one(help("sonnet", "local")), "Help limits.cost Reply local"},
		{"the priced part of an unknown cost", cost, one(unpriced), one(with(unpriced, "sonnet", "opus")), "Help limits.cost"},

		{"a model", models, same, one(opus), "Help limits.models Reply opus"},
		{"an old model on a renamed node", models, one(opus), files{"b.gft": disguised(opus)}, ""},
		{"an old model on a second node", models, one(opus), one(with(opus, "haiku", "opus")), "Help limits.models Tag opus"},
		{"an old model passed to another node", models, one(opus), one(help("haiku", "opus")), "Help limits.models Tag opus"},
		{"one unlisted model for another", models, one(opus), one(help("sonnet", "fable")), "Help limits.models Reply fable"},
		{"a model in a fallback", models, same, one(spare + help("[Mail]", "[Mail]  on_failure: fallback(Spare)")), "Help limits.models Spare opus"},
		{"a model in a default that no caller uses", models, same,
			one(spare + help("Tag ->", "Part(by: Tag) ->") + "graph Part(input: Mail, output: Tags, budget: 9k, by: Node = Spare) { by -> done }"), "Part limits.models Spare opus"},
		{"a model from an excluded library", models + "exclude: [lib]", library, importer, "Help limits.models Spare opus"},
		{"a library's own limit", "overrides: [{paths: [lib], limits: {models: [haiku]}}]", library, importer, "Help limits.models Spare opus"},
		{"a model on a node that no graph runs", models, same, library, "limits.models Spare opus"},
		{"that node renamed and moved", models, library, one(with(spare, "Spare", "Idle") + helpdesk), ""},
		{"that node copied", models, library, files{"lib/l.gft": spare, "a.gft": spare + helpdesk}, "limits.models Spare opus"},
		{"that node in an excluded file", models + "exclude: [lib]", same, library, ""},
		{"a model in a new library that is used", models, same, importer, "Help limits.models Spare opus"},
		{"a tool in a graph with no figures", tools, files{}, one(with(withTools("browser"), "50k)", "50k, by: Node)")), "limits.tools Reply browser"},
		{"a listed tool", tools, same, one(withTools("file_read")), ""},
		{"another tool", tools, same, one(withTools("file_read, browser")), "Help limits.tools Reply browser"},
		{"no tools at all", "limits: {tools: []}", same, one(withTools("file_read")), "Help limits.tools Reply file_read"},

		{"within an override", budget + lab, files{}, files{"lab/a.gft": large}, ""},
		{"moved into the override", budget + lab, same, files{"lab/a.gft": large}, "Help limits.budget budget"},
		{"disguised, and moved into it", models + lab, same, files{"lab/b.gft": disguised(opus)}, "Assist limits.models Respond opus"},
		{"moved out of it", budget + lab, files{"lab/a.gft": large}, one(large), "Help limits.budget budget"},
		{"moved out of it with a model", models + lab, files{"lab/a.gft": opus}, one(opus), "Help limits.models Reply opus"},
		{"moved out of an excluded folder", budget + "exclude: [old]", files{"old/a.gft": large}, one(large), "Help limits.budget budget"},
		{"disguised, and moved into one", budget + "exclude: [old]", same, files{"old/b.gft": disguised(large)}, "Assist limits.budget budget"},
		{"new in one", budget + "exclude: [old]", same, files{"a.gft": helpdesk, "old/b.gft": disguised(large)}, ""},
		{"the limit is taken away too", budget, same, configured("", large), "Help limits.budget budget"},
		{"an override is added too", budget, same, files{".graft.yml": budget + lab, "a.gft": helpdesk, "lab/b.gft": large}, "Help limits.budget budget"},
		{"the file is excluded too", budget, same, configured(budget+"exclude: [a.gft]", large), "Help limits.budget budget"},
		{"the rule is switched off", budget + "rules: {LIMIT_EXCEEDED: off}", same, one(large), "Help limits.budget budget"},
		{"the limit is new", "", same, configured(budget, large), ""},
	})
}

func TestThresholds(t *testing.T) {
	const tokens, cost = "budget: {max-increase: 15%}\n", "budget: {max-cost-increase: 25%}\n"
	same := one(helpdesk)
	graph := func(name, steps string) string {
		return fmt.Sprintf("graph %s(input: Mail, output: Answer, budget: 50k) { %s -> done }\n", name, steps)
	}
	split := help("Tag -> Reply", "Tag") + graph("Rest", "Reply")
	called := help("Tag ->", "Part() ->") + graph("Part", "Tag")
	routed := help("Tag -> Reply", "Tag") + "node Quick(model: haiku, budget: 900k/200) { produces Answer { text: String } }\nedge Tag -> { when urgent == true -> Reply  else -> Quick }\n"
	endless := "node Gather(model: haiku, budget: 1k/100) { produces Items { all: List<String> } }\ngraph Each { Gather -> foreach(Gather.output.all as x) { Gather } }\n"
	huge := with(pipeline, "max_tokens: 1k", "max_tokens: 80k", "5k", "900k")
	both, edited := files{"a.gft": helpdesk, "b.gft": huge}, with(huge, "Main", "Chief", "80k", "80001")
	unpriced := help("haiku", "local")
	nodes, _, _ := strings.Cut(huge, "graph")
	callsAid := with(huge, "Work -> done", "Work -> Aid() -> done")
	parameter := func(out string) string {
		return help("Tag -> Reply", "Inner(by: Reply)") + with(graph("Inner", "by"), "50k", "50k, by: Node = Other", "{ by", "{ Tag -> by") +
			"node Other(model: sonnet, budget: 1k/" + out + ") { produces Answer { text: String } }\n"
	}
	runPolicyTests(t, []policyTest{
		{"disguised", tokens, same, files{"b.gft": disguised(help("5k", "5500"))}, ""},
		{"disguised, and grown", tokens, same, files{"b.gft": disguised(help("5k", "9k"))}, "Assist max-increase"},
		{"disguised, and dearer", cost, same, files{"b.gft": disguised(help("sonnet", "opus"))}, "Assist max-cost-increase"},
		{"disguised, without its budget", "", same, files{"b.gft": disguised(help("(input: Mail, output: Answer, budget: 50k)", ""))}, "Assist lost-budget"},
		{"wrapped, and grown", tokens, same, one(help("5k", "9k") + graph("Outer", "Help()")), "Outer max-increase; Help max-increase"},
		{"grown, and called by a large one", tokens, one(helpdesk + huge), one(help("5k", "7k") + with(huge, "Work -> done", "Work -> Help() -> done")), "Help max-increase"},
		{"grown beside a large one's edit", tokens, both, files{"a.gft": help("Help", "Aid", "5k", "9k"), "b.gft": edited}, "Aid max-increase"},
		{"disguised, and grown beside that edit", tokens, both, files{"c.gft": disguised(help("5k", "9k", "/100", "/101")), "b.gft": edited}, "Assist max-increase"},
		{"grown by what a large one saves", tokens, both, files{"a.gft": help("Help", "Aid", "5k", "9k"), "b.gft": with(edited, "80001", "76k")}, ""},
		{"both within the threshold", tokens, both, files{"a.gft": help("Help", "Aid", "5k", "5700"), "b.gft": with(edited, "80001", "90k")}, ""},
		{"retried beside an unbounded one's edit", tokens, files{"a.gft": helpdesk, "b.gft": endless},
			files{"a.gft": help("Help", "Aid", "[Manual]", "[Manual]  on_failure: retry(3)"), "b.gft": with(endless, "Each", "Every", "/100", "/101")}, "Aid max-increase"},
		{"grown in place of a file that did not parse", tokens, files{"a.gft": helpdesk, "b.gft": "}"}, files{"b.gft": disguised(help("5k", "9k"))}, "Assist max-increase"},
		{"removed, while a large one is mended", tokens, files{"a.gft": helpdesk, "b.gft": huge + "}"}, files{"b.gft": huge}, ""},
		{"wrapped twice over", tokens, same, one(helpdesk + graph("Outer", "Help() -> Help()")), "Outer max-increase"},
		{"wrapped, beside a new pipeline", tokens, same, files{"a.gft": helpdesk + graph("Outer", "Help()"), "b.gft": huge}, "Main max-increase; Outer max-increase"},
		{"renamed, beside a new pipeline", tokens, same, files{"a.gft": help("Help", "Aid"), "b.gft": huge}, ""},
		{"grown behind a large one's wrapper", tokens, files{"a.gft": helpdesk, "b.gft": huge},
			files{"c.gft": disguised(help("5k", "9k")), "b.gft": huge + "graph Outer(input: Task, output: Done, budget: 900k) { Main() -> done }"}, "Assist max-increase"},
		{"split", tokens, same, one(split), ""},
		{"split, and grown", tokens, same, one(with(split, "5k", "9k")), "Rest max-increase"},
		{"two merged into one", tokens, one(split), one(help("Help", "Both")), ""},
		{"merged under one's name", tokens, one(split), same, ""},
		{"merged by a call", tokens, one(split), one(with(split, "Tag -> done", "Tag -> Rest() -> done")), ""},
		{"merged by a call to a node that it has", tokens, one(helpdesk + graph("Rest", "Reply")), one(help("Reply ->", "Reply -> Rest() ->") + graph("Rest", "Reply")), ""},
		{"merged, and grown within the threshold", tokens, one(split), one(help("5k", "5500")), ""},
		{"merged, and grown", tokens, one(split), one(help("5k", "9k")), "Help max-increase"},
		{"merged with the stub of a large one", tokens, both, one(help("5k", "9k", "Reply ->", "Reply -> Work ->") + with(nodes, "80k", "1")), "Help max-increase"},
		{"called by another, and wrapped too", tokens, one(split), one(with(split, "Tag -> done", "Tag -> Rest() -> done") + graph("Outer", "Rest()")), "Outer max-increase"},
		{"a step moved between two that stay", tokens, one(helpdesk + graph("Rest", "Tag")), one(help("Tag -> Reply", "Tag") + graph("Rest", "Tag -> Reply")), "Rest max-increase"},
		{"grown while a large one is deleted", tokens, both, one(help("5k", "9k")), "Help max-increase"},
		{"renamed, and called by a large one", tokens, one(helpdesk + huge), one(help("Help", "Aid") + callsAid), ""},
		{"renamed, grown and called by a large one", tokens, one(helpdesk + huge), one(help("Help", "Aid", "5k", "7k") + callsAid), "Aid max-increase"},
		{"the same, with the large one renamed", tokens, one(helpdesk + huge), one(help("Help", "Aid", "5k", "7k") + with(callsAid, "Main", "Chief")), "Aid max-increase"},
		{"a large one's steps extracted, while a small one that shares a node goes", tokens, one(helpdesk + graph("Rest", "Tag")), one(help("Tag -> Reply", "Part()") + graph("Part", "Tag -> Reply")), ""},
		{"grown beside the edit of a large one that shares a node", tokens, files{"a.gft": helpdesk, "b.gft": with(huge, "Work", "Tag")},
			files{"a.gft": help("Help", "Aid", "5k", "9k"), "b.gft": with(edited, "Work", "Tag")}, "Aid max-increase"},
		{"a new default that no caller uses", tokens, same, one(parameter("9k")), ""},
		{"an old default that grows", tokens, one(parameter("100")), one(parameter("9k")), "Inner max-increase"},
		{"grown in a file that did not parse, and had its name in a comment", tokens, files{"a.gft": helpdesk, "b.gft": "// Assist\n}"}, files{"b.gft": disguised(help("5k", "9k"))}, "Assist max-increase"},
		{"a saving beside a new pipeline", tokens, same, files{"a.gft": help("Tag ->", ""), "b.gft": huge}, ""},
		{"an output's field, taken up by a new pipeline", tokens, same,
			files{"a.gft": help("{ text:", "{ words:"), "b.gft": with(huge, "list: List<String>", "text: String")}, ""},
		{"a small called graph doubles", tokens, one(called), one(with(called, "max_tokens: 1k", "max_tokens: 2k")), ""},
		{"the cheap branch grows", tokens, one(routed), one(with(routed, "/200", "/900")), "Help max-increase"},
		{"the cheap branch gets dearer", cost, one(routed), one(with(routed, "Quick(model: haiku", "Quick(model: sonnet")), "Help max-cost-increase"},
		{"new and unbounded", cost, same, files{"a.gft": helpdesk, "b.gft": endless}, "Each unbounded"},
		{"new and unbounded, with no threshold", "", same, files{"a.gft": helpdesk, "b.gft": endless}, ""},
		{"unbounded before, and renamed", cost, one(endless), files{"b.gft": with(endless, "Each", "Every", "/100", "/101")}, ""},
		{"the priced part rises", cost, one(unpriced), one(with(unpriced, "sonnet", "opus")), "Help max-cost-increase"},
		{"the priced part stays", cost, one(unpriced), one(with(unpriced, "/100)", "/900)")), ""},
		{"one more node has no price", cost, one(unpriced), one(with(unpriced, "sonnet", "local")), "Help max-cost-increase Reply local"},
		{"another node has no price", cost, one(unpriced), one(help("sonnet", "local")), "Help max-cost-increase Reply local"},
		{"one with no price, disguised", cost, one(unpriced), files{"b.gft": disguised(with(unpriced, "5k", "5001"))}, ""},
		// Sonnet's output is the dearest token of Help.
		{"a cost within the allowance", "budget: {max-cost-increase: 1%, allowance: 500}", same, one(help("900k/1k", "900k/1500")), ""},
		{"a cost past the allowance", "budget: {max-cost-increase: 1%, allowance: 500}", same, one(help("900k/1k", "900k/1501")), "Help max-cost-increase"},
	})
}

func TestAnExcludedPipelineCountsOnlyIfItReplacesOne(t *testing.T) {
	const settings = "budget: {max-increase: 15%}\nlimits: {models: [haiku, sonnet]}\nexclude: [old]\n"
	vendored := func(size string) string { return with(sized(size), "5k", "900k", "sonnet", "opus") }
	base := files{"a.gft": helpdesk, "old/b.gft": vendored("500k")}
	runPolicyTests(t, []policyTest{
		{"it grows while another is deleted", settings, base, files{"old/b.gft": vendored("600k")}, ""},
		{"it is new while another is wrapped", settings, one(helpdesk),
			files{"a.gft": helpdesk + "graph Outer(input: Mail, output: Answer, budget: 50k) { Help() -> done }", "old/b.gft": vendored("500k")}, ""},
		{"it is new while another is deleted", settings, one(helpdesk), files{"old/b.gft": with(vendored("500k"), "opus", "haiku", "900k", "50k")}, "Main over-budget; Main max-increase"},
		{"it is split off, and grown", settings, one(helpdesk), files{"a.gft": help("Tag -> Reply", "Tag"), "old/b.gft": help("Help", "Rest", "Tag -> ", "", "5k", "9k")}, "Rest max-increase"},
	})
}

// team writes a pipeline from nodes that are given as NAME:MODEL:OUTPUT. All have the same fields.
func team(name string, nodes ...string) string {
	text, steps := "context Task(max_tokens: 1k) { text: String }\n", []string{}
	for _, node := range nodes {
		parts := strings.Split(node, ":")
		text += fmt.Sprintf("node %s(model: %s, budget: 9k/%s) { reads: [Task]  produces %[1]sOut { text: String } }\n", parts[0], parts[1], parts[2])
		steps = append(steps, parts[0])
	}
	return text + fmt.Sprintf("graph %s(input: Task, output: %sOut, budget: 900k) { %s -> done }\n", name, steps[len(steps)-1], strings.Join(steps, " -> "))
}

func TestPipelinesWhoseNodesLookAlike(t *testing.T) {
	const settings = "approvers: [someone]\nbudget: {max-increase: 15%}\nlimits: {models: [haiku]}\noverrides: [{paths: [lab], budget: {max-increase: 90%}}]\n"
	const planner, writer, reviewer = "Planner:haiku:1k", "Writer:haiku:2k", "Reviewer:haiku:1k"
	both := files{"a.gft": team("A", planner, writer), "b.gft": team("B", planner, reviewer)}
	apart := files{"a.gft": team("A", planner, writer, "Editor:haiku:500"), "lab/b.gft": team("B", planner, reviewer)}
	runPolicyTests(t, []policyTest{
		{"merged, with a node renamed to tell two apart", settings, both, one(team("A", planner, writer, "Second:haiku:1k", reviewer)), ""},
		{"merged, sharing a node", settings, both, one(team("A", planner, writer, reviewer)), ""},
		{"merged, and the renamed node edited", settings, both, one(team("A", planner, writer, "Second:haiku:1100", reviewer)), ""},
		{"merged, and grown", settings, both, one(team("A", planner, writer, "Second:haiku:9k", reviewer)), "A max-increase"},
		{"merged, while a third with those nodes is renamed", settings, files{"a.gft": team("A", writer), "b.gft": team("B", planner, reviewer), "c.gft": team("C", planner, reviewer, writer)},
			files{"a.gft": team("A", writer, planner, reviewer), "c.gft": team("D", planner, reviewer, "Writer:haiku:2100")}, ""},
		{"merged, with an old breach in the renamed node", settings, files{"a.gft": team("A", planner), "b.gft": team("B", "Planner:opus:1k", reviewer)},
			one(team("A", planner, "Second:opus:1k", reviewer)), ""},
		{"merged, with that breach twice", settings, files{"a.gft": team("A", planner), "b.gft": team("B", "Planner:opus:1k", reviewer, writer, "Editor:haiku:9k")},
			one(team("A", planner, "Second:opus:1k", reviewer, writer, "Editor:haiku:9k", "Third:opus:10")), "A limits.models Third opus"},
		{"given one node of a deleted one", settings, files{"a.gft": team("A", writer), "b.gft": team("B", planner, reviewer)}, one(team("A", writer, reviewer)), "A max-increase"},
		{"given a node with only the fields of a deleted one's", settings, files{"a.gft": team("A", writer), "b.gft": team("B", planner)}, one(team("A", writer, "Editor:haiku:1500")), "A max-increase"},
		{"renamed and edited, while one under stricter settings is deleted", settings, apart, files{"lab/b.gft": team("C", planner, "Reviewer:haiku:1100")}, ""},
		{"renamed and given a node, while that one is deleted", settings, apart, files{"lab/b.gft": team("C", planner, reviewer, "Writer:haiku:10")}, ""},
		{"both rewritten, under different settings", settings, apart,
			files{"a.gft": team("C", "One:haiku:1010", "Two:haiku:2010", "Five:haiku:510"), "lab/b.gft": team("D", "Three:haiku:1020", "Four:haiku:1030")}, ""},
		{"renamed and grown within its own threshold, while one under a stricter is renamed", settings, apart,
			files{"a.gft": team("C", planner, "Writer:haiku:2010", "Editor:haiku:500"), "lab/b.gft": team("D", planner, "Reviewer:haiku:4k")}, ""},
		{"renamed and grown past its own threshold, while one under a looser is renamed", settings, apart,
			files{"a.gft": team("C", planner, "Writer:haiku:4k", "Editor:haiku:500"), "lab/b.gft": team("D", planner, "Reviewer:haiku:1010")}, "C max-increase"},
		{"both rewritten, and the small one grown", settings, files{"a.gft": team("A", planner), "b.gft": team("B", "Planner:haiku:90k")},
			files{"a.gft": team("C", "One:haiku:3k"), "b.gft": team("D", "Two:haiku:90001")}, "C max-increase"},
		{"a step dropped, beside a new pipeline that has one like it", settings, one(team("A", planner, writer)),
			files{"a.gft": team("A", writer), "b.gft": team("B", planner, reviewer, "Editor:haiku:9k")}, ""},
	})
}

func TestAReplacementInheritsOnlyItsOwnSettings(t *testing.T) {
	const settings = "approvers: [someone]\nlimits: {models: [haiku]}\noverrides: [{paths: [lab], limits: {models: [sonnet]}}]\n"
	base := files{"a.gft": unrelated, "lab/b.gft": pipeline}
	wrapped := func(budget string) files {
		return files{
			"a.gft":     unrelated + "graph Outer(input: Photo, output: Words, budget: " + budget + ") { Album() -> done }",
			"lab/b.gft": pipeline + "graph Around(input: Task, output: Done, budget: 5k) { Main() -> done }",
		}
	}
	runPolicyTests(t, []policyTest{
		{"two are wrapped", settings, base, wrapped("3k"), ""},
		{"one goes over its budget, while another that was over is deleted", "", files{"a.gft": helpdesk, "b.gft": sized("80k")}, one(help("Help", "Aid", "5k", "60k")), "Aid over-budget"},
		{"one loses its budget, while another with none is deleted", "", files{"a.gft": helpdesk, "b.gft": with(unrelated, "(input: Photo, output: Words, budget: 3k)", "")},
			one(help("Help(input: Mail, output: Answer, budget: 50k)", "Aid")), "Aid lost-budget"},
		{"one takes the other's budget", settings, base, wrapped("5k"), "Outer raised-budget budget"},
	})
}

func TestWhatNeedsAnApprover(t *testing.T) {
	const strict = "budget: {max-increase: 15%}\noverrides: [{paths: [lab], budget: {max-increase: 90%}}]\n"
	same, shell := one(helpdesk), withTools("terminal")
	tests := []policyTest{
		{"a raised budget", "", same, one(help("50k", "51k")), "Help raised-budget budget"},
		{"a lowered budget", "", same, one(help("50k", "49k")), ""},
		{"raised in disguise", "", same, files{"b.gft": disguised(help("50k", "51k"))}, "Assist raised-budget budget"},
		{"raised by a wrapper", "", same, one(helpdesk + "graph Outer(input: Mail, output: Answer, budget: 51k) { Help() -> done }"), "Outer raised-budget budget"},
		{"a shell", "", same, one(shell), "Help writing-tool Reply terminal"},
		{"tools that write", "", same, one(withTools("file_write, lint, mcp__db__query")),
			"Help writing-tool Reply file_write; Help writing-tool Reply lint; Help writing-tool Reply mcp__db__query"},
		{"tools that read", "", same, one(withTools("file_read, ast_parse, browser, Grep")), ""},
		{"a new pipeline with a shell", "", files{}, one(shell), "Help writing-tool Reply terminal"},
		{"a shell in a library", "", files{}, one("node Fix(model: haiku, budget: 1k/100) { tools: [terminal]  produces Fixed { n: Int } }"), "writing-tool Fix terminal"},
		{"an old shell, renamed", "", one(shell), files{"b.gft": disguised(shell)}, ""},
		{"a shell passed to another node", "", one(shell), one(help("[Mail]", "[Mail]  tools: [terminal]")), "Help writing-tool Tag terminal"},
		{"a move under looser settings", strict, same, files{"lab/a.gft": helpdesk}, "Help loosened `budget.max-increase` is 90%"},
		{"a move under stricter ones", strict, files{"lab/a.gft": helpdesk}, same, ""},
	}
	for _, test := range tests {
		if d := compare(t, under(test.settings, test.base), under(test.settings, test.head)); !d.Passed() || gates(d.Cautions) != test.want {
			t.Errorf("%s, without approvers: failures %q, cautions %q", test.name, gates(d.Failures), gates(d.Cautions))
		}
	}
	const approvers = "approvers: [someone]\n"
	runPolicyTests(t, []policyTest{
		{"a raised budget", approvers, same, one(help("50k", "51k")), "Help raised-budget budget"},
		{"a shell", approvers, same, one(shell), "Help writing-tool Reply terminal"},
		{"a rule below its default", approvers, same, configured(approvers+"rules: {BUDGET_EXCEEDED: note}", helpdesk), "loosened `rules.BUDGET_EXCEEDED` is note"},
		{"the configuration deleted", approvers, same, configured("", helpdesk), "loosened `approvers` is gone"},
		{"a stricter configuration", approvers, same, configured(approvers+strict+"rules: {TYPE_EXPR_MISMATCH: warning}", helpdesk), ""},
	})
}

func TestAnApprovalCoversNoMoreThanWasAsked(t *testing.T) {
	const settings = "approvers: [someone]\nbudget: {max-increase: 15%, max-cost-increase: 15%}\nlimits: {budget: 50k, cost: $0.03, models: [haiku, sonnet, local]}\n"
	base := under(settings, one(help("haiku", "local")))
	changed := func(edits ...string) files { return under(settings, one(help(append(edits, "haiku", "local")...))) }
	moved := func(size string) files {
		return under(settings, files{"b.gft": disguised(help("5k", size, "haiku", "local"))})
	}
	for name, test := range map[string]struct{ approved, more files }{
		"a budget":       {changed("50k", "60k"), changed("50k", "61k")},
		"a priced part":  {changed("sonnet", "opus"), changed("sonnet", "opus", "5k", "5100")},
		"a model":        {changed("sonnet", "opus"), changed("sonnet", "fable")},
		"no price":       {changed("sonnet", "opus"), changed("sonnet", "local")},
		"a replacement":  {moved("9k"), moved("9001")},
		"a looser limit": {under(with(settings, "50k", "60k"), one(base["a.gft"])), under(with(settings, "50k", "61k"), one(base["a.gft"]))},
		"a tool":         {changed(toolOnReply, toolOnReply+" tools: [lint]"), changed(toolOnReply, toolOnReply+" tools: [lint, terminal]")},
	} {
		d, more := compare(t, base, test.approved), compare(t, base, test.more)
		approval := d.Approval()
		if more.Waive(approval, 0); !d.Waive(approval, 0) || !d.Passed() || more.Passed() {
			t.Errorf("%s: %q is left of what was approved, and %q of more", name, gates(d.Failures), gates(more.Failures))
		}
	}
}

func TestTotalsAreOfAllPipelines(t *testing.T) {
	d := compare(t, files{"a.gft": pipeline, "b.gft": pipeline, "c.gft": pipeline}, files{"a.gft": pipeline, "b.gft": pipeline})
	if d.WorstDelta != -2940 || d.WorstBefore != 3*2940 || d.Unchanged != 2 {
		t.Errorf("got %v of %v, with %d unchanged", d.WorstDelta, d.WorstBefore, d.Unchanged)
	}
}

func TestNewPricesAreShown(t *testing.T) {
	sources := files{"a.gft": pipeline, "b.gft": unrelated}
	d := compare(t, sources, under("models: {sonnet: {input: 100, output: 0}}", sources))
	// Main takes in 1,940 tokens and puts out 1,000.
	if got := fmt.Sprintf("%.5f", [2]float64{float64(d.Repriced[0].Before), float64(d.Repriced[0].After)}); len(d.Repriced) != 1 || got != "[0.01388 0.19400]" || !d.Passed() {
		t.Errorf("got %s of %v", got, d.Repriced)
	}
}
