package main

import "time"

// headroom makes the collector wait for that much more garbage. A check allocates a great deal and
// keeps little, so by default it would collect every few megabytes; a higher GC percent would also
// multiply the memory that a large input takes. Nothing touches these pages, so they are never resident.
var headroom []byte //nolint:unused // it only has to stay reachable

// reserveHeadroom waits a moment, since reserving causes a collection, and a short command needs none.
func reserveHeadroom() {
	time.AfterFunc(4*time.Millisecond, func() { headroom = make([]byte, 24<<20) })
}
