package arena

import "slices"

// Cleared zeroes a list and empties it, so that Sized can reuse its memory.
func Cleared[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// Sized returns n zero items, in the memory of a Cleared list if that is large enough.
func Sized[T any](list []T, n int) []T { return slices.Grow(list, n)[:n] }
