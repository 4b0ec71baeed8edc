package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/graft-lang/graft-action/compiler/gfttest"
	"github.com/graft-lang/graft-action/compiler/run/record"
)

func (c *client) onlyRecord() *record.Run {
	c.t.Helper()
	names := gfttest.Must(filepath.Glob(c.dir.Path(record.Folder + "/*.json")))
	if len(names) != 1 {
		c.t.Fatalf("want one record, got %v", names)
	}
	return gfttest.Must(record.Parse(gfttest.Must(os.ReadFile(names[0]))))
}

func TestARunThatStopsAndGoesOnHasOneRecord(t *testing.T) {
	const route = "edge Count -> {\n when n > 5 -> B\n else -> done\n}\n"
	c := newClient(t, nodes+route+"graph P(input: C, output: Second, budget: 3k) { Count -> done }")
	c.launch("count", "1")
	c.expect(c.finish("count", "1", `{"n": 1234567890}`, 2900), "has stopped")
	if r := c.onlyRecord(); r.Outcome != record.Stopped || len(r.Calls) != 1 {
		t.Errorf("at the budget: %+v", r)
	}

	c.compile(nodes + route + "graph P(input: C, output: Second, budget: 9k) { Count -> done }").next()
	c.launch("b", "2")
	c.expect(c.finish("b", "2", `{"n": 1}`, 100), "has finished")
	c.next()
	r := c.onlyRecord()
	if r.Outcome != record.OK || !r.Harness || r.Spent.Total() != 3000 || len(r.Calls) != 2 {
		t.Fatalf("at the end: %+v", r)
	}
	// The memory was `{}` when it was read, and is larger now.
	if first := r.Calls[0]; first.Route != "n > 5 -> B" || first.Reads["Log"] != 1 || first.Spent.Input != 2900 {
		t.Errorf("the first call: %+v", first)
	}
}

func TestARunThatIsLeftHalfwayHasARecord(t *testing.T) {
	c := newClient(t, nodes+"graph P(input: C, output: Second, budget: 9k) { Count -> B -> done }")
	c.launch("count", "1")
	c.finish("count", "1", `{"n": 1}`, 700)
	if r := c.onlyRecord(); r.Outcome != record.Stopped || len(r.Calls) != 1 || r.Spent.Total() != 700 {
		t.Errorf("%+v", r)
	}
}
