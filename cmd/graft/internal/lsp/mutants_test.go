package lsp

import (
	"math/rand/v2"
	"testing"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/gfttest"
)

// The server binds names in files that do not parse, so its requests meet programs that no command does.
func TestRequestsOnMutants(t *testing.T) {
	c, r := start(t, folder(t, nil)), rand.New(rand.NewPCG(1, 1))
	samples := gfttest.Samples(t, "../../../..")
	for _, seed := range gfttest.Seeds(40) {
		sample := samples[r.IntN(len(samples))]
		mutant := sample.Mutant(seed)
		c.set("lib.gft", mutant.Library)
		c.set("shared.gft", mutant.Library)
		c.set("main.gft", mutant.Text)
		// The cursor is where the first slip is, as while typing, and then anywhere.
		slip := 0
		for slip < min(len(sample.Text), len(mutant.Text)) && sample.Text[slip] == mutant.Text[slip] {
			slip++
		}
		for _, offset := range []int{slip, r.IntN(len(mutant.Text) + 1)} {
			params := c.atOffset("main.gft", offset)
			params["range"], params["newName"] = protocol.Range{End: endOf(mutant.Text)}, "Renamed"
			for _, method := range documentMethods {
				if err := c.call("textDocument/"+method, params, nil); err != nil && method != "rename" {
					t.Fatalf("%s at %d of %s: %v\n%s", method, offset, mutant.Name, err, mutant.Text)
				}
			}
		}
	}
}
