package check

import (
	"iter"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// bindConditions decides what each `when` tests. That is a variable wherever one of its name is in
// scope, so it depends on the steps from which the routing edge is reached.
func (c *checker) bindConditions() {
	testsField := c.bindConditionVars()
	for route, branch := range c.conditions() {
		when := branch.Decl.When
		if len(branch.Vars) == 0 || testsField[branch] {
			branch.Field = route.From.Decl.Fields.Find(when.Name.Name)
		}
		if when.Op.Orders() {
			c.checkOrdering(route, branch)
		}
	}
}

func (c *checker) conditions() iter.Seq2[*Route, *Branch] {
	return func(yield func(*Route, *Branch) bool) {
		for _, node := range c.Nodes {
			if node.Route == nil {
				continue
			}
			for i := range node.Route.Branches {
				if branch := &node.Route.Branches[i]; branch.Decl.When != nil && !yield(node.Route, branch) {
					return
				}
			}
		}
	}
}

func (c *checker) checkOrdering(route *Route, branch *Branch) {
	name, op := branch.Decl.When.Name, branch.Decl.When.Op
	for _, v := range branch.Vars {
		if !v.known.fits(number) {
			c.errorf(diag.TypeVarCondition, name.Span, "`%s` wants a number, but variable `%s` is %s", op, name.Name, v.known).
				WithRelated(c.At(v.Name.Span), "declared here")
			return
		}
	}
	if field := branch.Field; field != nil && !field.Type.IsNumber() && !c.lookup(route.From.Name).unsure {
		d := c.errorf(diag.TypeConditionMismatch, name.Span, "`%s` wants a number, but `%s.%s` has type `%s`", op, route.From.Name, name.Name, field.Type).
			WithRelated(route.From.File.At(field.Name.Span), "declared here").
			WithHelp("compare it with `==` or `!=`")
		if base := field.Type.Base(); base.IsNumber() {
			d.WithHelp("declare it as a plain `%s`", base)
		}
	}
}

// bindConditionVars fills Branch.Vars, and returns the branches that some step reaches with no
// variable of their name in scope.
func (c *checker) bindConditionVars() map[*Branch]bool {
	if !c.hasVars {
		return nil
	}
	w := conditionWalk{checker: c, tested: map[string]bool{}}
	for _, branch := range c.conditions() {
		// The scope remembers every name that it has held.
		name := branch.Decl.When.Name.Name
		if _, declared := c.scope.byName[name]; declared {
			w.tested[name] = true
		}
	}
	if len(w.tested) == 0 {
		return nil
	}
	w.testsField, w.bound, w.visitedIn = map[*Branch]bool{}, map[binding]bool{}, make([]int, len(c.Nodes))
	for _, graph := range c.Graphs {
		w.block(graph.Steps, graph.Params...)
	}
	return w.testsField
}

// A conditionWalk follows routing from every step, with the tested variables in scope.
type conditionWalk struct {
	*checker
	tested     map[string]bool // names that both a condition and a variable have
	testsField map[*Branch]bool
	bound      map[binding]bool
	version    int   // changes with the scope
	visitedIn  []int // per node: one more than the version in which its route was last followed
}

type binding struct {
	branch *Branch
	v      *Var
}

func (w *conditionWalk) block(steps []Step, vars ...*Var) {
	outer := w.scope.depth()
	for _, v := range vars {
		w.enter(v)
	}
	for i := range steps {
		switch step := &steps[i]; step.Decl.Kind {
		case syntax.RunStep:
			for _, node := range step.Ref.Nodes() {
				w.follow(node)
			}
		case syntax.LetStep:
			w.enter(step.Var)
		case syntax.ForeachStep:
			w.block(step.Body, step.Var)
		case syntax.ParallelStep:
			for _, branch := range step.Branches {
				w.block(branch)
			}
		}
	}
	if w.scope.depth() > outer {
		w.scope.popTo(outer)
		w.version++
	}
}

func (w *conditionWalk) enter(v *Var) {
	if w.tested[v.Name.Name] {
		w.scope.push(v)
		w.version++
	}
}

func (w *conditionWalk) follow(node *Node) {
	const costOfBranch = 20
	if !w.spend(1) || node == nil || node.Route == nil || w.visitedIn[node.Index] > w.version {
		return
	}
	w.visitedIn[node.Index] = w.version + 1
	w.spend(costOfBranch * len(node.Route.Branches))
	for i := range node.Route.Branches {
		branch := &node.Route.Branches[i]
		if when := branch.Decl.When; when != nil {
			if v := w.scope.find(when.Name.Name); v == nil {
				w.testsField[branch] = true
			} else if !w.bound[binding{branch, v}] {
				w.bound[binding{branch, v}], branch.Vars = true, append(branch.Vars, v)
			}
		}
		w.follow(branch.Target)
	}
}
