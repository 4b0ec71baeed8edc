// Package scc finds the strongly connected components of a graph, by Tarjan's algorithm.
package scc

import "math"

// Visit calls found with each component that root leads to, after all that the component leads to.
// The list is only valid during the call.
func Visit[V comparable](root V, successors func(V) []V, found func(members []V)) {
	var stack []V
	low := map[V]int{} // the lowest place on the stack that a vertex leads to, counted from 1
	var visit func(V)
	visit = func(v V) {
		stack = append(stack, v)
		place := len(stack)
		low[v] = place
		for _, next := range successors(v) {
			if low[next] == 0 {
				visit(next)
			}
			low[v] = min(low[v], low[next])
		}
		if low[v] == place {
			for _, member := range stack[place-1:] {
				low[member] = math.MaxInt
			}
			found(stack[place-1:])
			stack = stack[:place-1]
		}
	}
	visit(root)
}
