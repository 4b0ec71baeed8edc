package check

import "iter"

// A scope holds the variables that a step can see. The zero value is empty.
type scope struct {
	stack  []*Var
	byName map[string]*Var
}

func (s *scope) find(name string) *Var { return s.byName[name] }

func (s *scope) depth() int { return len(s.stack) }

func (s *scope) push(v *Var) {
	if s.byName == nil {
		s.byName = map[string]*Var{}
	}
	v.hides = s.byName[v.Name.Name]
	s.stack, s.byName[v.Name.Name] = append(s.stack, v), v
}

func (s *scope) popTo(depth int) {
	for i := len(s.stack) - 1; i >= depth; i-- {
		s.byName[s.stack[i].Name.Name] = s.stack[i].hides
	}
	s.stack = s.stack[:depth]
}

func (s *scope) nodeParams() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, v := range s.stack {
			if v.Param == nil || v.IsNode() && !yield(v.Name.Name) {
				return
			}
		}
	}
}
