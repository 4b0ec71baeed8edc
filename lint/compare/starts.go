package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
	"github.com/graft-lang/graft-action/lint/internal/sorted"
)

// A runner is the name of a node, or of a Node parameter that a caller has yet to bind.
type runner struct {
	name  string
	param bool
}

func (c *comparison) runnerOf(ref check.NodeRef) runner {
	if ref.Param != nil {
		return runner{ref.Param.Name.Name, true}
	}
	return runner{name: c.nameOf(ref.Node)}
}

// A start says how often a flow's steps start one runner on each side, and why that differs.
type start struct {
	runner
	before, after float64
	why           ledger
}

// starts holds a flow's starts in order of first use.
type starts struct {
	list   []*start
	byName map[runner]*start
}

func (s *starts) of(r runner) *start {
	if s.byName[r] == nil {
		if s.byName == nil {
			s.byName = map[runner]*start{}
		}
		s.byName[r] = &start{runner: r}
		s.list = append(s.list, s.byName[r])
	}
	return s.byName[r]
}

func (s *start) addAll(other *start) {
	s.before, s.after = s.before+other.before, s.after+other.after
	s.why.addAll(other.why, 1)
}

// change adds starts that one edit alone brought or took away.
func (s *start) change(e edit, before, after float64) {
	s.before, s.after = s.before+before, s.after+after
	s.why.add(e, minus(after, before))
}

// A holder is the graph or loop at the head whose steps are being compared.
type holder struct {
	graph string
	at    diag.Place
}

// rootStarts returns the starts of a graph that runs by itself. Either side may be nil.
func (c *comparison) rootStarts(base, head *check.Graph) *starts {
	defaults := func(g *check.Graph) map[string]argument {
		if g == nil {
			return nil
		}
		return c.arguments(&check.Step{Callee: g})
	}
	var all starts
	c.bind(&all, c.graphStarts(base, head), head, defaults(base), defaults(head))
	return &all
}

// graphStarts compares each pair of graphs once, however many calls lead to it.
func (c *comparison) graphStarts(base, head *check.Graph) *starts {
	pair := [2]*check.Graph{base, head}
	if c.starts[pair] == nil {
		var before, after []check.Step
		var in holder
		if base != nil {
			before = base.Steps
		}
		if head != nil {
			after, in = head.Steps, holder{head.Name, c.head.Program.At(head.Decl.Name.Span)}
		}
		c.starts[pair] = c.flowStarts(before, after, in)
	}
	return c.starts[pair]
}

func (c *comparison) flowStarts(base, head []check.Step, in holder) *starts {
	all := new(starts)
	for _, pair := range c.pairSteps(flatten(nil, base), flatten(nil, head)) {
		if pair.base != nil && pair.head != nil {
			c.addStep(all, pair, in)
			continue
		}
		// All that runs within a step that came or went is put down to that step.
		var within starts
		c.addStep(&within, pair, in)
		e := c.stepEdit(pair, in)
		for _, s := range within.list {
			all.of(s.runner).change(e, s.before, s.after)
		}
	}
	return all
}

func (c *comparison) stepEdit(pair sides[check.Step], in holder) edit {
	step := pair.either().Decl
	what, span := "step `"+step.Name.Name+"`", step.Name.Span
	switch step.Kind {
	case syntax.CallStep:
		what = "call of `" + step.Name.Name + "`"
	case syntax.ForeachStep:
		what, span = "loop over `"+step.Name.Name+".output."+step.Loop.Field.Name+"`", step.Loop.Header
	}
	if pair.head == nil {
		return newEdit(in.at, in.graph, "%s removed", what).as(stepEdit)
	}
	return newEdit(c.head.Program.At(span), in.graph, "new %s", what).as(stepEdit)
}

func (c *comparison) addStep(all *starts, pair sides[check.Step], in holder) {
	var none check.Step
	base, head := pair.or(&none)
	switch step := pair.either(); step.Decl.Kind {
	case syntax.RunStep:
		s := all.of(c.runnerOf(step.Ref))
		if base != &none {
			s.before++
		}
		if head != &none {
			s.after++
		}
	case syntax.CallStep:
		c.bind(all, c.graphStarts(base.Callee, head.Callee), head.Callee, c.arguments(base), c.arguments(head))
	case syntax.ForeachStep:
		c.addLoop(all, pair, in)
	}
}

func (c *comparison) addLoop(all *starts, pair sides[check.Step], in holder) {
	base, head := pair.or(&check.Step{Decl: pair.either().Decl})
	was, is := base.Decl.Loop, head.Decl.Loop
	var limit edit
	if pair.head != nil {
		in.at = c.head.Program.At(is.Header)
		limit = countEdit(c.head.Program.At(is.Max.Span), in.graph, "`max_iterations`", was.Max.Value, is.Max.Value)
		if is.Max.Value == 0 {
			limit = newEdit(in.at, in.graph, "`max_iterations` removed (was %d)", was.Max.Value)
		} else if was.Max.Value == 0 {
			limit.message = "`max_iterations` set to " + syntax.FormatCount(is.Max.Value)
		}
	}
	before, after := iterations(was), iterations(is)
	for _, inner := range c.flowStarts(base.Body, head.Body, in).list {
		s := all.of(inner.runner)
		s.before, s.after = s.before+times(inner.before, before), s.after+times(inner.after, after)
		// A step that is new to the loop is new for all of its iterations.
		if inner.before == 0 {
			s.why.addAll(inner.why, after)
			continue
		}
		s.why.addAll(inner.why, before)
		s.why.addChange(limit, times(inner.after, minus(after, before)))
	}
}

func iterations(loop *syntax.Loop) float64 {
	if loop.Max.Value == 0 {
		return math.Inf(1)
	}
	return float64(loop.Max.Value)
}

// An argument is what a call passes for a Node parameter, and where: in the call or as a default.
type argument struct {
	runner
	span diag.Span
}

func (c *comparison) arguments(call *check.Step) map[string]argument {
	if call.Callee == nil || len(call.Callee.Params) == 0 {
		return nil
	}
	written := map[*check.Var]diag.Span{}
	for _, arg := range call.Args {
		written[arg.Param] = arg.Decl.Value.Span
	}
	args := map[string]argument{}
	for param, ref := range call.NodeArgs() {
		span, given := written[param]
		if !given {
			span = param.Param.Span
		}
		args[param.Name.Name] = argument{c.runnerOf(ref), span}
	}
	return args
}

// bind adds a callee's starts to all, with each parameter replaced by its argument.
func (c *comparison) bind(all, inner *starts, callee *check.Graph, before, after map[string]argument) {
	for _, s := range inner.list {
		was, is := before[s.name], after[s.name]
		switch {
		case !s.param:
			all.of(s.runner).addAll(s)
		case s.after == 0:
			all.of(was.runner).addAll(s)
		case s.before == 0 || was.runner == is.runner:
			all.of(is.runner).addAll(s)
		default:
			e := newEdit(c.head.Program.At(is.span), callee.Name, "argument `%s` `%s` → `%s`", s.name, was.name, is.name).as(stepEdit)
			all.of(was.runner).change(e, s.before, 0)
			passed := all.of(is.runner)
			passed.after += s.after
			passed.why.add(e, s.before)
			passed.why.addAll(s.why, 1)
		}
	}
}

// flatten appends the steps that spend, with parallel blocks opened: they cost as a sequence does.
func flatten(flat []*check.Step, steps []check.Step) []*check.Step {
	for i := range steps {
		if step := &steps[i]; step.Decl.Kind == syntax.ParallelStep {
			for _, branch := range step.Branches {
				flat = flatten(flat, branch)
			}
		} else if step.Decl.Kind != syntax.LetStep {
			flat = append(flat, step)
		}
	}
	return flat
}

// pairSteps finds each step's old self. Steps whose text is the same pair first, and among those
// the ones at either end of the flow, so that a repeated step is new where it was put in.
func (c *comparison) pairSteps(base, head []*check.Step) []sides[check.Step] {
	type identity struct {
		kind syntax.StepKind
		runner
		detail string
	}
	identify := func(file *File, step *check.Step) identity {
		id := identity{kind: step.Decl.Kind, runner: runner{step.Decl.Name.Name, step.Ref.Param != nil}}
		switch {
		case file != c.base || id.param:
		case id.kind == syntax.CallStep:
			id.name = cmp.Or(c.renamed[id.name], id.name)
		default:
			id.name = cmp.Or(c.nameOf(file.Program.Node(id.name)), id.name)
		}
		if id.kind == syntax.ForeachStep {
			id.detail = step.Decl.Loop.Field.Name
		}
		return id
	}
	verbatim := func(file *File, step *check.Step) identity {
		id := identify(file, step)
		id.detail = file.Program.File.Source.Slice(step.Decl.Span)
		return id
	}
	p := newPairing(base, head)
	same := func(i, j int) bool { return verbatim(c.base, base[i]) == verbatim(c.head, head[j]) }
	shorter, front := min(len(base), len(head)), 0
	for ; front < shorter && same(front, front); front++ {
		p.join(front, front)
	}
	for back := 1; back <= shorter-front && same(len(base)-back, len(head)-back); back++ {
		p.join(len(base)-back, len(head)-back)
	}
	pairOn := func(key func(*File, *check.Step) identity) {
		pairBy(p, func(step *check.Step) identity { return key(c.base, step) }, func(step *check.Step) identity { return key(c.head, step) })
	}
	pairOn(verbatim)

	// Of several loops over one list, those most alike pair.
	loops, words := map[*check.Step]identity{}, map[*check.Step]wordSet{}
	for i, step := range slices.Concat(base, head) {
		if loop := step.Decl.Loop; step.Decl.Kind == syntax.ForeachStep {
			file := c.head
			if i < len(base) {
				file = c.base
			}
			loops[step] = identify(file, step)
			words[step] = sorted.Set(stepNames([]string{syntax.FormatCount(loop.Max.Value)}, loop.Body))
		}
	}
	pairSimilar(p, func(step *check.Step) identity { return loops[step] }, 0, func(was, is *check.Step) float64 {
		return words[was].likeness(words[is])
	})
	pairOn(identify)
	return slices.Collect(p.all())
}
