package budget

import (
	"maps"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/compiler/check"
)

// Usage is how a graph's runs go on average. It holds names, so that it still applies after the
// program is edited. All that it leaves out has a default.
type Usage struct {
	Nodes map[string]NodeUsage
	// Items holds equally likely lengths of each list that a loop iterates, by ListName.
	// By default a loop makes half of its passes.
	Items map[string][]float64
}

// NodeUsage is how a node's calls go on average. Its zero value is the best case.
type NodeUsage struct {
	Failures      float64  // the share of first tries that fail
	RetryFailures *float64 // the same for retries; by default Failures
	// Overhead is the input tokens of a try besides its instructions and its reads.
	Overhead float64
	// Reads holds each read's size as a share of the best case's, by name. For a collected output,
	// that is the size of one pass's value.
	Reads  map[string]float64
	Output *float64 // as a share of the output budget
	// ToolInput and ToolOutput are what tool calls add to a try, as long as the node has tools.
	ToolInput, ToolOutput float64
	CacheWrites           float64            // the share of all its input that is written to the cache
	Routes                map[string]float64 // the share of each branch, by BranchName or by its target
}

// ListName names the list that a loop iterates, such as "Grouper.changes".
func ListName(source *check.Node, loop *check.Step) string {
	return source.Name + "." + loop.Decl.Loop.Field.Name
}

// PassLimits returns the greatest max_iterations of the loops that can iterate each list, by ListName.
func PassLimits(p *check.Program) map[string]int64 {
	limits := map[string]int64{}
	for _, graph := range p.Graphs {
		for step := range check.Walk(graph.Steps) {
			if step.Decl.Loop == nil {
				continue
			}
			sources := []*check.Node{step.Ref.Node}
			if step.Ref.Param != nil {
				sources = p.Nodes
			}
			for _, source := range sources {
				if source.Decl.Fields.Find(step.Decl.Loop.Field.Name) != nil {
					list := ListName(source, step)
					limits[list] = max(limits[list], step.Decl.Loop.Max.Value)
				}
			}
		}
	}
	return limits
}

// Name returns the name under which a source is first read.
func (s *Source) Name() string { return s.Reads[0].Decl.Name.Name }

// Arrow separates the condition and the target in a BranchName.
const Arrow = " -> "

// BranchName names a branch by its index, such as "score > 0.7 -> Expert". The index after the last
// stands for no match.
func BranchName(route *check.Route, index int) string {
	condition, target := branchParts(route, index)
	return condition + Arrow + target
}

func branchParts(route *check.Route, index int) (condition, target string) {
	if index == len(route.Branches) {
		return "else", "done"
	}
	branch := route.Branches[index].Decl
	if branch.When == nil {
		return "else", branch.Target.Name
	}
	return branch.When.String(), branch.Target.Name
}

// BranchShares returns the share of each branch, and after those the share of no match. They add up to one.
//
// A name stands for the branch with its condition, or else for the first with its target, so it
// survives an edit to either. What the names leave of the whole goes in equal parts to the branches that
// have no name, or to `else` if all have one. If they leave nothing, each branch with no name gets
// the share that it would have if all were equal, and the others make room.
func BranchShares(route *check.Route, named map[string]float64) []float64 {
	const rounding = 0.005
	count := len(route.Branches)
	byCondition, byTarget := map[string]int{}, map[string]int{}
	for i := count; i >= 0; i-- {
		condition, target := branchParts(route, i)
		byCondition[condition], byTarget[target] = i, i
	}
	shares, given, total := make([]float64, count+1), make([]bool, count+1), 0.0
	for _, name := range slices.Sorted(maps.Keys(named)) {
		condition, target := SplitBranchName(name)
		i, found := byCondition[condition]
		if !found {
			i, found = byTarget[target]
		}
		if found {
			shares[i], given[i], total = shares[i]+named[name], true, total+named[name]
		}
	}
	var others []int
	for i := range count {
		if !given[i] {
			others = append(others, i)
		}
	}
	left := 1 - total
	switch {
	case left <= rounding:
		left = float64(len(others)) / float64(count)
		for i := range shares {
			shares[i] *= (1 - left) / total
		}
	case len(others) == 0:
		others = []int{byCondition["else"]}
	}
	for _, i := range others {
		shares[i] += left / float64(len(others))
	}
	return shares
}

// SplitBranchName returns the parts of a BranchName. A name with no arrow is a target.
func SplitBranchName(name string) (condition, target string) {
	arrow := strings.LastIndex(name, Arrow)
	if arrow < 0 {
		return "", name
	}
	return name[:arrow], name[arrow+len(Arrow):]
}
