package compare

import (
	"maps"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/run/record"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
)

// A loweredLimit is a declared size that a change has lowered, and that recorded runs have used.
type loweredLimit struct {
	record.Limit       // at the head
	before       int64 // its tokens at the base
	needs        config.Needs
}

func (w *weighing) loweredLimits() (lowered []loweredLimit) {
	was, is, entry := w.base, w.head, w.entries.base
	if len(entry.Needed) == 0 {
		return nil
	}
	limits := map[string]record.Limit{}
	for _, limit := range record.Limits(is.in.Program, is.estimate.Graph) {
		limits[limit.Key] = limit
	}
	for _, old := range record.Limits(was.in.Program, was.estimate.Graph) {
		if now, kept := limits[w.names.Path(old.Key)]; kept && now.Tokens < old.Tokens && len(entry.Needed[old.Key]) > 0 {
			lowered = append(lowered, loweredLimit{now, old.Tokens, entry.Needed[old.Key]})
		}
	}
	return lowered
}

// tooSmall returns the limits that have fallen below what some of a graph's recorded runs needed.
func (w *weighing) tooSmall() (found []result.Break) {
	for _, l := range pointers(w.lowered) {
		if runs := l.needs.Above(l.Tokens); runs > 0 {
			found = append(found, newBreak(result.SizeBreak, l.Place, l.Subject, "with its %s at %s tokens, at least %s of %s of `%s` would have failed",
				l.What, diag.Thousands(l.Tokens), diag.Thousands(runs), diag.Plural(max(w.entries.base.MeasuredRuns, runs), "recorded run"), w.head.Name))
		}
	}
	return found
}

// sameSizes returns the head's entry with the shares of lowered limits raised, so that they stand for
// as many tokens as before, as far as those still fit.
func (w *weighing) sameSizes() *config.Pipeline {
	factors := map[string]float64{} // by the names under which a value is read
	for _, l := range pointers(w.lowered) {
		factors[l.Key] = float64(l.before) / float64(max(l.Tokens, 1))
		if node := w.head.in.Program.Node(l.Key); node != nil {
			factors[node.OutputName()] = max(factors[node.OutputName()], factors[l.Key])
		}
	}
	was, is := readSizes(w.before(), w.names), readSizes(w.after(), nil)
	same := *w.entries.head
	same.Nodes = maps.Clone(same.Nodes)
	for name, node := range same.Nodes {
		if node.Output != nil {
			output := max(*node.Output, min(*node.Output*factors[name], 1))
			node.Output = &output
		}
		node.Reads = maps.Clone(node.Reads)
		for read := range node.Reads {
			// A read may have shrunk by less than its source, as when it is truncated or has several.
			if key := [2]string{name, read}; is[key] > 0 {
				node.Reads[read] *= max(min(factors[read], was[key]/is[key]), 1)
			}
		}
		same.Nodes[name] = node
	}
	return &same
}

// readSizes returns the mean tokens of each read in one call, by the node's name and the read's.
func readSizes(mean budget.Mean, names config.Renames) map[[2]string]float64 {
	sizes := map[[2]string]float64{}
	for node, share := range mean.Nodes {
		for read, tokens := range share.Reads {
			sizes[[2]string{names.Path(node.Name), names.Path(read)}] = tokens / share.Calls
		}
	}
	return sizes
}
