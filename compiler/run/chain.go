package run

import (
	"context"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/flow"
)

// Choose returns the index of the branch that a routing edge takes, or the number of its branches
// if none matches. A variable hides the output's field of the same name.
func Choose(route *check.Route, output Object, variables Variables) int {
	otherwise := len(route.Branches)
	for i := range route.Branches {
		when := route.Branches[i].Decl.When
		if when == nil {
			otherwise = min(otherwise, i)
			continue
		}
		value := output[when.Name.Name]
		if v := variables[when.Name.Name]; v != nil {
			value = v.Value
		}
		// A `when` orders only numbers, so the value's type does not matter.
		if flow.Holds(when, value, nil) {
			return i
		}
	}
	return otherwise
}

// Path writes nodes with arrows between them.
func Path(nodes []*check.Node) string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return strings.Join(names, " -> ")
}

// chain runs a node, and then whatever its routing leads to.
func (t *thread) chain(ctx context.Context, node *check.Node) error {
	t.emit(ChainStarted{node, t.variables})
	var chain []*check.Node
	for {
		output, err := t.produce(ctx, node)
		t.input = nil // only the first node of a chain gets it
		route := node.Route
		if output == nil || route == nil {
			return err
		}
		routed := newRouted(route, output, t.variables)
		t.emit(routed)
		taken := routed.Branch
		if err := t.spend(len(route.Branches)/PartsPerStep, route.Decl.Span); err != nil {
			return err
		}
		if taken == len(route.Branches) || route.Branches[taken].Target == nil {
			return nil
		}
		chain = append(chain, node)
		if err := t.checkHop(chain, &route.Branches[taken]); err != nil {
			return err
		}
		node = route.Branches[taken].Target
	}
}

func (t *thread) checkHop(chain []*check.Node, branch *check.Branch) error {
	var err *Error
	at, whole := t.Program.At(branch.Decl.Span), append(slices.Clip(chain), branch.Target)
	if visited := slices.Index(chain, branch.Target); visited >= 0 {
		err = t.fail(Cycle, at, "routing cycle: `%s` returns to a node of its chain", Path(whole[visited:]))
	} else if len(chain) > flow.MaxHops {
		err = t.fail(TooManyHops, at, "routing from `%s` to `%s` is an 11th hop, and a chain may take %d", chain[len(chain)-1].Name, branch.Target.Name, flow.MaxHops)
	} else {
		return nil
	}
	err.Chain = whole
	return err
}
