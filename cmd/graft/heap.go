package main

// headroom makes the collector wait for that much more garbage. A check allocates a great deal and
// keeps little, so by default it would collect every few megabytes; a higher GC percent would also
// multiply the memory that a large input takes. Nothing touches these pages, so they are never resident.
var headroom []byte //nolint:unused // it only has to stay reachable

func reserveHeadroom() { headroom = make([]byte, 24<<20) }
