package run_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run"
)

func TestNoRunSpendsMoreThanTheWorstCase(t *testing.T) {
	gfttest.Property(t, func(t *rapid.T) {
		random := gfttest.Draw(t, gfttest.Shape{Sizes: true, Cycles: rapid.IntRange(0, 4).Draw(t, "") == 4})
		seed := rapid.Uint64().Draw(t, "")
		files := random.Files(t)
		for name, text := range files {
			files[name] = withLongNames(text)
		}
		p, source := gfttest.Load(t, files, "main.gft"), files["main.gft"]+"\n// lib.gft\n"+files["lib.gft"]
		if !p.Valid() {
			t.Fatalf("%s\n%s", gfttest.Describe(p.Diagnostics), source)
		}
		estimate := gfttest.Estimate(p, budget.DefaultPrices())
		for _, g := range estimate.Graphs {
			written := new(run.Scratch)
			for i := range uint64(3) {
				// Two runs share a memory that begins empty. A third gets one that is full.
				agent, memory := newFiller(p, seed+i), written
				if i == 2 {
					memory = agent.fullMemory(p)
				}
				options := agent.options(p, g.Graph, memory)
				if err := options.CheckInputs(); err != nil {
					t.Fatalf("%v\n%s", err, source)
				}
				ran := run.Run(t.Context(), options)
				if memory != written && strings.Contains(fmt.Sprint(ran.Warnings), "it is kept whole") {
					continue // a full memory that is then added to is outside the worst case
				}
				if agent.spent() > g.Worst {
					t.Fatalf("%s spent %s, above its worst case of %s\n%s", g.Graph.Name, agent.spent(), g.Worst, source)
				}
				// Branches that were not taken could hide a call that is too dear.
				for i, call := range ran.Calls {
					if most := estimate.LargestTry(call.Node); agent.bills[i] > most.In+most.Out {
						t.Fatalf("a call of %s spent %s, above %+v\n%s\n%s", call.Node.Name, agent.bills[i], most, call.Message(), source)
					}
					if call.Err != nil && !errors.Is(call.Err, errRefused) {
						t.Fatalf("a full answer of %s was refused: %v\n%s", call.Node.Name, call.Err, source)
					}
				}
			}
		}
	})
}

func TestTheExamplesCanSpendMostOfTheirWorstCase(t *testing.T) {
	files := gfttest.Files(t, "../../testdata/examples")
	for name := range files {
		p := gfttest.Load(t, files, name)
		for _, g := range gfttest.Estimate(p, budget.DefaultPrices()).Graphs {
			var most budget.Tokens
			for seed := range uint64(30) {
				agent := newFiller(p, seed)
				run.Run(t.Context(), agent.options(p, g.Graph, agent.fullMemory(p)))
				most = max(most, agent.spent())
			}
			t.Logf("%s %s: %s of %s", name, g.Graph.Name, most, g.Worst)
			if most > g.Worst || most*10 < g.Worst*8 {
				t.Errorf("%s: the dearest run of %s spent %s, with a worst case of %s", name, g.Graph.Name, most, g.Worst)
			}
		}
	}
}
