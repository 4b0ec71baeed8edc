package usage_test

import (
	"context"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/prompt"
	"github.com/graft-lang/graft-action/compiler/run"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/usage"
)

// A model answers the calls of a random program. Each node has habits of its own: a favourite branch,
// a usual size, and a rate of failure. It bills the bytes that it is really sent, and knows nothing of the estimate.
type model struct {
	*rand.Rand
	seed uint64
}

func (m model) Call(_ context.Context, call *run.Call) (run.Reply, error) {
	node := call.Node
	habits := rand.New(rand.NewPCG(m.seed, uint64(node.Index)))
	pick, fullness, failures := habits.IntN(4), 0.1+0.4*habits.Float64(), []float64{0, 0, 0.02, 0.15}[habits.IntN(4)]
	if policy := node.Decl.Failure; !policy.Skip && policy.Retries.Value == 0 && node.Fallback == nil {
		failures /= 10 // a pipeline that fails often is mended before it is measured
	}
	if m.Float64() > 0.75 {
		pick = m.IntN(4)
	}
	items := make([]any, 1+m.IntN(4))
	for i := range items {
		items[i] = run.Object{"n": float64(m.IntN(3))}
	}
	text := strings.Repeat("x", int(4*float64(node.Decl.Out.Value)*fullness*(0.5+m.Float64())))
	reply := run.Reply{Output: run.Object{"a": text, "n": 1.0, "pick": float64(pick), "items": items}, Held: true}
	reply.Spent = run.Spent{Input: int64(400 + len(prompt.System(node)+prompt.Schema(&node.Decl.Fields)+call.Message())/4), Output: run.Size(reply.Output)}
	if len(node.Decl.Tools) > 0 {
		reply.Spent.Input, reply.Spent.Output = reply.Spent.Input+m.Int64N(3000), reply.Spent.Output+m.Int64N(200)
	}
	if m.Float64() < failures {
		return run.Reply{Spent: reply.Spent}, errors.New("overloaded")
	}
	return reply, nil
}

// A sample is some runs, with the tokens and the dollars of each.
type sample struct {
	records         []*record.Run
	tokens, dollars []float64
}

func sampleRuns(ctx context.Context, p *check.Program, habits, luck uint64, runs int) (s sample) {
	m := model{rand.New(rand.NewPCG(habits, luck)), habits}
	for range runs {
		options := run.Options{Program: p, Graph: p.Graphs[0], Agent: m, Memory: new(run.Scratch), Parallel: run.Sequential, Contexts: map[string]run.Object{}}
		for _, c := range p.Contexts {
			options.Contexts[c.Name] = run.Object{"a": strings.Repeat("x", m.IntN(2*int(c.Decl.MaxTokens.Value))), "n": 1.0}
		}
		recorder := record.NewRecorder("", record.Name{}, &options)
		var spent run.Spent
		options.Observe = func(event run.Event) {
			if call, ended := event.(*run.Record); ended {
				recorder.Add(call, call.Sizes(), false)
				spent.Input, spent.Output = spent.Input+call.Spent.Input, spent.Output+call.Spent.Output
				spent.Dollars += float64(budget.DefaultPrices().Cost(call.Node.Decl.Model.Name, budget.Tokens(call.Spent.Input), budget.Tokens(call.Spent.Output)))
			}
			recorder.Observe(event)
		}
		ran := run.Run(ctx, options)
		s.records = append(s.records, recorder.End(ran, spent))
		s.tokens, s.dollars = append(s.tokens, float64(spent.Total())), append(s.dollars, spent.Dollars)
	}
	return s
}

// meanOf returns the mean of some values, and their standard deviation.
func meanOf(values []float64) (mean, deviation float64) {
	count, squares := float64(len(values)), 0.0
	for _, v := range values {
		mean, squares = mean+v/count, squares+v*v/count
	}
	return mean, math.Sqrt(max(squares-mean*mean, 0))
}

// throughFile returns an entry as it is after being written and read.
func throughFile(t gfttest.TB, entry *config.Pipeline) *config.Pipeline {
	text, err := config.UpdateUsage("", config.Usage{"main.gft#G0": entry})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	read, err := config.ParseUsage(text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return read["main.gft#G0"]
}

var programs = flag.Int("programs", 12, "how many random programs to learn the usage of")

// runsFor returns the size of sample that can show a mean to 10%: 200 runs, or more where a rare branch makes
// most of the cost. Two such samples then differ by 10% only at three and a half standard errors. It
// goes by pilot samples, and so knows nothing of the prediction or of the runs that it is tested on.
func runsFor(pilots ...sample) int {
	runs := 200
	for _, s := range pilots {
		for _, values := range [][]float64{s.tokens, s.dollars} {
			mean, deviation := meanOf(values)
			root := 3.5 * deviation / (0.1 * mean)
			runs = max(runs, int(2*root*root))
		}
	}
	return runs
}

func TestUsageLearntFromSomeRunsPredictsOthers(t *testing.T) {
	var steady int
	var worst float64
	draw := rapid.Custom(func(t *rapid.T) string { return gfttest.Draw(t, gfttest.Shape{}).String() })
	for seed := range *programs {
		// Small sizes keep the test quick.
		source := strings.NewReplacer("7777", "250", "4k", "400", "2k", "200", "1500", "150", "1k", "120").Replace(draw.Example(seed))
		p, habits, prices := gfttest.Program(t, source), uint64(seed), budget.DefaultPrices()
		pilot := sampleRuns(t.Context(), p, habits, 0, 100)
		node := p.Node(pilot.records[0].Calls[len(pilot.records[0].Calls)-1].Node)
		other := map[string]string{"haiku": "opus", "sonnet": "haiku", "opus": "sonnet"}[node.Decl.Model.Name]
		edited := gfttest.Program(t, regexp.MustCompile(`(node `+node.Name+`\(model: )\w+`).ReplaceAllString(source, "${1}"+other))
		runs := runsFor(pilot, sampleRuns(t.Context(), edited, habits, 0, 100))
		if runs == 200 {
			steady++
		}
		seen := sampleRuns(t.Context(), p, habits, 1, runs)
		entry := throughFile(t, usage.Learn(p, gfttest.Estimate(p, prices), p.Graphs[0], seen.records))

		expect := func(what string, p *check.Program, s sample, tolerance float64) {
			mean := gfttest.Estimate(p, prices).Expected(p.Graphs[0], &entry.Usage, prices)
			for predicted, values := range map[float64][]float64{mean.Tokens.Float(): s.tokens, float64(mean.USD): s.dollars} {
				actual, _ := meanOf(values)
				off := math.Abs(predicted/actual - 1)
				if worst = max(worst, off); off > tolerance {
					t.Errorf("seed %d, %d of %s: predicted %g, but the mean is %g\n%s", seed, runs, what, predicted, actual, source)
				}
			}
		}
		expect("the same runs", p, seen, 0.03)
		expect("other runs", p, sampleRuns(t.Context(), p, habits, 2, runs), 0.1)
		expect("other runs, with another model", edited, sampleRuns(t.Context(), edited, habits, 3, runs), 0.1)
	}
	t.Logf("%d of %d programs needed only 200 runs; the worst figure was off by %.1f%%", steady, *programs, 100*worst)
	if 2*steady < *programs {
		t.Error("too few programs were tested on 200 runs")
	}
}

// 1,000 tokens in, of which 800 are written to the cache, cost as much as 1,200.
func TestCacheWritesCostAQuarterMore(t *testing.T) {
	p, prices := gfttest.Program(t, "node A(model: sonnet, budget: 1k/100) { produces Out { n: Int } }\ngraph G0 { A }"), budget.DefaultPrices()
	call := record.Call{Node: "A", Attempt: 1, Outcome: record.OK, Spent: run.Spent{Input: 1000, CacheWrite: 800, Output: 10}}
	entry := throughFile(t, usage.Learn(p, gfttest.Estimate(p, prices), p.Graphs[0], []*record.Run{{Calls: []record.Call{call}}}))
	mean := gfttest.Estimate(p, prices).Expected(p.Graphs[0], &entry.Usage, prices)
	if listed := call.Spent.ListPrice(prices, "sonnet"); mean.Tokens != 1010 || mean.USD != 0.0025 || listed != 0.0025 {
		t.Errorf("expected %v tokens for $%v, and the call is priced at $%v", mean.Tokens, mean.USD, listed)
	}
}

func TestTheFileTellsHowManyRunsNeededMore(t *testing.T) {
	p := gfttest.Program(t, "node A(model: haiku, budget: 1k/900) { produces Out { n: Int } }\ngraph G0 { A }")
	random := rand.New(rand.NewPCG(1, 2))
	runs := make([]*record.Run, 5000)
	for i := range runs {
		runs[i] = &record.Run{Needed: map[string]int64{"A": 1 + int64(100*random.ExpFloat64())}}
	}
	needs := throughFile(t, usage.Learn(p, gfttest.Estimate(p, nil), p.Graphs[0], runs)).Needed["A"]
	if len(needs) > 40 {
		t.Errorf("%d sizes are listed", len(needs))
	}
	for limit := range int64(1200) {
		var above int64
		for _, r := range runs {
			if r.Needed["A"] > limit {
				above++
			}
		}
		if told := needs.Above(limit); told > above || above > 0 && 5*told <= 4*above || above <= 4 && told != above {
			t.Fatalf("%d runs needed more than %d, but the file says %d", above, limit, told)
		}
	}
}
