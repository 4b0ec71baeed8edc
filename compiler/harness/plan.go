package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/flow"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// Ready is printed by `graft hook start`, to tell this program from others called graft.
const Ready = "graft-action: ready"

// A planPage is a plan being written.
type planPage struct {
	page
	pipeline Pipeline
	labelled map[*check.Node]bool // the nodes whose agent it has named
}

// plan returns the rule that tells a session how to run the pipeline. Claude Code loads it into
// every session and subagent, so keep it short.
func (h *Harness) plan(figures *budget.Graph) string {
	graph, pipeline := figures.Graph, h.marker.Pipeline
	p := &planPage{pipeline: pipeline, labelled: make(map[*check.Node]bool)}
	p.line("%s\n", h.marker)
	p.line("# Graft pipeline %s\n", graph.Name)
	p.line("Follow this only when the user asks you to run the %s pipeline. Ignore it otherwise, and always if you are a subagent.", graph.Name)
	p.line("Work from the project folder, with these two commands:\n")
	p.line(fenceStart)
	p.line("start: %s hook start %s", h.marker.program(""), pipeline)
	p.line("next:  %s hook next %s", h.marker.program(""), pipeline)
	p.line(fenceEnd + "\n")

	p.line("1. Run the start command, which clears the last run but not memory. Unless it prints `%s`, stop and show the user what it said: the program is missing, or is another one called graft, or this harness is stale.", Ready)
	p.describeContexts(figures)
	p.line("3. Run the next command. Launch the agents that it names, all at once, each with the prompt that it gives. When every one has returned, whether or not it succeeded, run the next command again.")
	p.line("4. Repeat until it says that the pipeline has finished or failed, and give the user the result or the reason.\n")
	p.line("The next command keeps your place in the flow below, and applies its transforms, routes, variables and failure policies. Never choose a step, retry an agent, or write an output or a memory yourself.")

	p.line("\n## Flow\n")
	p.line("Estimated tokens: %s at best, %s at worst.\n", figures.Best, figures.Worst)
	p.line(fenceStart)
	for _, graph := range calledFrom(graph) {
		p.describeGraph(graph)
	}
	for _, share := range figures.Shares {
		p.describeNode(share.Node)
	}
	for _, share := range figures.Shares {
		if !p.labelled[share.Node] {
			p.line("%s runs where it is passed as a parameter.", p.label(share.Node))
		}
	}
	p.line("Any other failure aborts the run.")
	p.line(fenceEnd)
	return p.String()
}

func (p *planPage) describeContexts(figures *budget.Graph) {
	input := figures.Graph.Input
	contexts := contextsOf(figures)
	if len(contexts) == 0 {
		p.line("2. Prepare no input: this pipeline takes none.")
		return
	}
	p.line("2. Write the input as JSON, from what the user gave you. Ask for what is missing; invent nothing.")
	for _, context := range contexts {
		need := "only if the user provides it"
		if context == input {
			need = "required"
		}
		p.line("   - `%s` (%s): `%s`", p.pipeline.contextFile(context.Name), need, &context.Decl.Fields)
	}
}

// contextsOf returns a graph's input, and then the other contexts that its nodes read.
func contextsOf(figures *budget.Graph) []*check.Store {
	var contexts []*check.Store
	seen := map[*check.Store]bool{nil: true}
	add := func(context *check.Store) {
		if !seen[context] {
			seen[context] = true
			contexts = append(contexts, context)
		}
	}
	add(figures.Graph.Input)
	for _, share := range figures.Shares {
		for _, read := range share.Node.Reads {
			add(read.Symbol.Context)
		}
	}
	return contexts
}

// calledFrom returns a graph and all that it calls, each once.
func calledFrom(root *check.Graph) []*check.Graph {
	graphs := []*check.Graph{root}
	seen := map[*check.Graph]bool{root: true}
	for i := 0; i < len(graphs); i++ {
		for _, call := range graphs[i].Calls {
			if !seen[call.Callee] {
				seen[call.Callee] = true
				graphs = append(graphs, call.Callee)
			}
		}
	}
	return graphs
}

func (p *planPage) describeGraph(graph *check.Graph) {
	heading, result := graph.Name, "the last output"
	if len(graph.Params) > 0 {
		heading += "(" + joinMapped(graph.Decl.Params, func(param syntax.Param) string { return param.String() }) + ")"
	}
	if decl := graph.Decl; decl.HasHeader {
		result = decl.Output.Name + ", within a budget of " + diag.Plural(decl.Budget.Value, "token")
	}
	p.line("%s gives %s:", heading, result)
	p.describeSteps(graph.Steps, "  ")
}

func (p *planPage) describeSteps(steps []check.Step, indent string) {
	for i, step := range steps {
		decl := step.Decl
		fmt.Fprintf(p, "%s%d. ", indent, i+1)
		switch decl.Kind {
		case syntax.RunStep:
			if step.Ref.Param != nil {
				p.line("run the node passed as %s", decl.Name.Name)
			} else {
				p.line("run %s", p.label(step.Ref.Node))
			}
		case syntax.LetStep:
			p.line("let %s = %s", decl.Name.Name, decl.Value)
		case syntax.CallStep:
			p.line("call %s(%s), which has its own variables and shares outputs", decl.Name.Name,
				joinMapped(decl.Args, func(arg syntax.Arg) string { return arg.Name.Name + ": " + arg.Value.String() }))
		case syntax.ParallelStep:
			p.line("in parallel, waiting for every branch:")
			for _, branch := range step.Branches {
				if len(branch) == 1 && branch[0].Ref.Node != nil && branch[0].Decl.Kind == syntax.RunStep {
					p.line("%s   - run %s", indent, p.label(branch[0].Ref.Node))
					continue
				}
				p.line("%s   - in order:", indent)
				p.describeSteps(branch, indent+"     ")
			}
		case syntax.ForeachStep:
			limit := "all of them"
			if decl.Loop.Max.Value > 0 {
				limit = "the first " + diag.Thousands(decl.Loop.Max.Value) + " at most"
			}
			p.line("foreach %s in %s.output.%s (%s; none if it has no output):", decl.Loop.Binding.Name, decl.Name.Name, decl.Loop.Field.Name, limit)
			p.describeSteps(step.Body, indent+"   ")
		}
	}
}

// describeNode writes a node's transforms, memory writes, failure policy and routes.
func (p *planPage) describeNode(node *check.Node) {
	describeTransforms(&p.page, node)
	if len(node.Writes) > 0 {
		p.line("%s saves to memory: %s.", node.Name, joinMapped(node.Writes, func(w check.Write) string {
			return strings.TrimSuffix(w.Memory.Name+"."+w.Decl.Field.Name, ".")
		}))
	}
	p.describeFailure(node)
	if node.Route != nil {
		p.describeRoute(node)
	}
}

func (p *planPage) describeFailure(node *check.Node) {
	var policy []string
	failure := node.Decl.Failure
	if failure.Retries.Value > 0 {
		policy = append(policy, "retry up to "+diag.Plural(failure.Retries.Value, "time"))
	}
	switch {
	case node.Fallback != nil:
		policy = append(policy, "run the fallback "+p.label(node.Fallback)+", whose output stands in for its own")
	case failure.Skip:
		policy = append(policy, "skip it and go on with no output")
	case policy != nil:
		policy = append(policy, "abort")
	}
	if policy != nil {
		p.line("If %s fails: %s.", node.Name, strings.Join(policy, ", then "))
	}
}

func (p *planPage) describeRoute(node *check.Node) {
	p.line("After %s, route by the first match (at most %d hops in a chain, and no node twice), then go on:", node.Name, flow.MaxHops)
	for _, branch := range node.Route.Branches {
		condition, target := "else", "done"
		if branch.Decl.When != nil {
			condition = "when " + branch.Decl.When.String()
		}
		if branch.Target != nil {
			target = "run " + p.label(branch.Target)
		}
		p.line("  %s: %s", condition, target)
	}
	if !slices.ContainsFunc(node.Route.Branches, func(b check.Branch) bool { return b.Decl.When == nil }) {
		p.line("  else: done")
	}
}

func (p *planPage) label(node *check.Node) string {
	p.labelled[node] = true
	return node.Name + " (agent " + p.pipeline.agentName(node.Name) + ")"
}
