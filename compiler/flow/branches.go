package flow

// Which branches of a routing edge can be taken?
//
// A condition compares one name with one literal, so the literals split that name's values into a
// few equivalence classes, and one sample stands for each (samples.go). For `n > 3` and `n > 7` on
// an Int, the samples include 3, 4 and 8. The first branch that matches a sample claims it.
//
// A branch can be taken if it claims a sample, and if each other name has a sample that no earlier
// branch claims. Here `n > 3` claims both 4 and 8, so a later `n > 7` is never taken.

import (
	"cmp"

	"github.com/graft-lang/graft-action/compiler/check"
	"github.com/graft-lang/graft-action/compiler/syntax"
)

// A Verdict says whether a branch can be taken, or why not.
type Verdict uint8

// The verdicts. All from UnknownField on are certain that the branch is never taken.
const (
	Feasible     Verdict = iota // some output of the source takes it
	Uncertain                   // that depends on a variable, or on a fallback with other fields
	UnknownField                // it names neither a field nor a variable
	OtherType                   // its literal is of another type than the field
	OutsideType                 // no value of the enum, the range or Int meets it
	Shadowed                    // earlier branches take every value that would
)

// Never reports whether it is certain that the branch cannot be taken.
func (v Verdict) Never() bool { return v >= UnknownField }

// An Outcome is one way out of a routing edge.
type Outcome struct {
	Verdict Verdict
	// By is, for Shadowed, an earlier branch that takes values which would come here.
	By *check.Branch

	subject *subject // nil for `else` and for no match
	sample  any
}

// A Routing holds the outcomes of a routing edge.
type Routing struct {
	// Outcomes has one entry for each branch, and a last one for "no branch matches".
	Outcomes []Outcome
	subjects []*subject
}

// NoMatch returns the outcome in which no branch matches. After an `else` it is Shadowed.
func (r *Routing) NoMatch() Outcome { return r.Outcomes[len(r.Outcomes)-1] }

// canEnd reports whether a chain can stop at the source of r's edge: it takes a branch to `done`, or no branch.
func (r *Routing) canEnd(route *check.Route) bool {
	for i := range route.Branches {
		if route.Branches[i].Target == nil && !r.Outcomes[i].Verdict.Never() {
			return true
		}
	}
	return !r.NoMatch().Verdict.Never()
}

// A Setting gives a field or a variable a value; nil stands for null.
type Setting struct {
	Name  string
	Value any
}

// Settings returns values that lead to an outcome that can happen: one for each name that is
// tested on the way. The value of a field fits its type.
func (r *Routing) Settings(outcome int) []Setting {
	var settings []Setting
	for _, s := range r.subjects {
		switch {
		case s.branches[0] > outcome && r.Outcomes[outcome].subject != nil:
			return settings
		case s == r.Outcomes[outcome].subject:
			settings = append(settings, Setting{s.name, r.Outcomes[outcome].sample})
		default:
			settings = append(settings, Setting{s.name, s.survivor})
		}
	}
	return settings
}

// A subject is a name that some conditions of an edge test.
type subject struct {
	name     string
	branches []int
	field    *syntax.Field // nil for a variable and for an unknown name
	variable bool          // it is a variable at some step
	differs  bool          // a fallback declares it otherwise

	survivor any // the sample that is claimed last, or never
	closedBy int // the branch that claims survivor
}

// Outcomes judges each branch of a routing edge, in time near-linear in their number.
func Outcomes(route *check.Route) *Routing { return outcomesOf(route, subjectsOf(route)) }

// FallbackOutcomes judges the branches for the output of one fallback of the edge's source.
func FallbackOutcomes(route *check.Route, fallback *check.Node) *Routing {
	subjects := subjectsOf(route)
	for _, s := range subjects {
		if !s.variable {
			s.field, s.differs = fallback.Decl.Fields.Find(s.name), false
		}
	}
	return outcomesOf(route, subjects)
}

func outcomesOf(route *check.Route, subjects []*subject) *Routing {
	r := &Routing{Outcomes: make([]Outcome, len(route.Branches)+1), subjects: subjects}
	// No run gets past the branch closedBy. From the branch uncertainFrom on, the way depends on a variable.
	closedBy, uncertainFrom := len(route.Branches), len(r.Outcomes)
	certainlyClosedBy := closedBy
	for _, s := range r.subjects {
		s.judge(route, r.Outcomes)
		closedBy = min(closedBy, s.closedBy)
		if !s.differs {
			certainlyClosedBy = min(certainlyClosedBy, s.closedBy)
		}
		if s.variable {
			uncertainFrom = min(uncertainFrom, s.branches[0])
		}
	}
	for i := range r.Outcomes {
		switch outcome := &r.Outcomes[i]; {
		case outcome.Verdict.Never():
		case i > certainlyClosedBy:
			outcome.Verdict, outcome.By = Shadowed, &route.Branches[certainlyClosedBy]
		case i > closedBy || i >= uncertainFrom:
			outcome.Verdict = Uncertain
		}
	}
	// Wherever it stands, the first `else` takes all that no `when` does.
	unmatched := &r.Outcomes[len(route.Branches)]
	for i := range route.Branches {
		if branch := &route.Branches[i]; branch.Decl.When == nil {
			r.Outcomes[i], *unmatched = *unmatched, Outcome{Verdict: Shadowed, By: cmp.Or(unmatched.By, branch)}
		}
	}
	return r
}

// subjectsOf returns the names that an edge tests, in order of first use.
func subjectsOf(route *check.Route) []*subject {
	var subjects []*subject
	byName := map[string]int{} // one more than its index
	for i := range route.Branches {
		branch := &route.Branches[i]
		if branch.Decl.When == nil {
			continue
		}
		name := branch.Decl.When.Name.Name
		if byName[name] == 0 {
			s := &subject{name: name, variable: len(branch.Vars) > 0, branches: make([]int, 0, 4)}
			if !s.variable {
				s.field, s.differs = branch.Field, fallbackDiffers(route.From, name, branch.Field)
			}
			subjects, byName[name] = append(subjects, s), len(subjects)+1
		}
		s := subjects[byName[name]-1]
		s.branches = append(s.branches, i)
	}
	return subjects
}

func fallbackDiffers(source *check.Node, name string, field *syntax.Field) bool {
	for fallback := range Attempts(source.Fallback) {
		other := fallback.Decl.Fields.Find(name)
		if other != nil && (field == nil || other.Type != field.Type && other.Type.String() != field.Type.String()) {
			return true
		}
	}
	return false
}

// judge gives the subject's branches their verdicts, as if the edge tested nothing else.
func (s *subject) judge(route *check.Route, outcomes []Outcome) {
	var t *syntax.Type
	if s.field != nil {
		t = s.field.Type
	}
	literals := make([]any, len(s.branches))
	for i, branch := range s.branches {
		literals[i] = Literal(&route.Branches[branch].Decl.When.Value)
	}
	samples := newSamples(t, s.variable, literals)
	for i, branch := range s.branches {
		when := route.Branches[branch].Decl.When
		outcome := Outcome{Verdict: OutsideType, subject: s}
		for _, class := range samples.around(literals[i]) {
			if class.from == class.to || !Holds(when, samples.at(class.from), t) {
				continue
			}
			claimed := samples.claim(class, branch)
			switch {
			case outcome.Verdict == Feasible:
			case claimed >= 0:
				outcome = Outcome{Verdict: Feasible, subject: s, sample: samples.at(claimed)}
			default:
				outcome.Verdict, outcome.By = Shadowed, &route.Branches[samples.claimant(class)]
			}
		}
		switch {
		case outcome.Verdict == Feasible:
		case s.differs && outcome.Verdict != Shadowed:
			outcome.Verdict = Uncertain
		case outcome.Verdict == Shadowed, s.variable:
		case t == nil:
			outcome.Verdict = UnknownField
		case !holdsKindOf(t, literals[i]):
			outcome.Verdict = OtherType
		}
		outcomes[branch] = outcome
	}
	s.survivor, s.closedBy = samples.survivor()
}

// holdsKindOf reports whether values of type t are of the same kind as a literal.
func holdsKindOf(t *syntax.Type, literal any) bool {
	switch t = t.Base(); literal.(type) {
	case float64:
		return t.IsNumber()
	case bool:
		return t.Kind == syntax.BoolType
	}
	return t.IsString() || t.Kind == syntax.EnumType
}
