package budget

import (
	"math"

	"github.com/graft-lang/graft-action/compiler/diag"
)

// Tokens is a number of tokens or of calls. Plus and Times saturate at Unbounded.
type Tokens int64

const (
	// Largest is the largest figure.
	Largest Tokens = 1 << 53
	// Unbounded stands for any figure above it.
	Unbounded Tokens = math.MaxInt64
)

// Bounded reports whether t is a number.
func (t Tokens) Bounded() bool { return t != Unbounded }

// Float returns t as a cost tree holds it, where Unbounded is infinite.
func (t Tokens) Float() float64 {
	if !t.Bounded() {
		return math.Inf(1)
	}
	return float64(t)
}

// TokensOf is the reverse of Float. It also takes a decrease, which may be -Unbounded.
func TokensOf(amount float64) Tokens {
	switch {
	case amount > float64(Largest):
		return Unbounded
	case amount < -float64(Largest):
		return -Unbounded
	}
	return Tokens(amount)
}

// Plus adds two figures that are not negative.
func (t Tokens) Plus(u Tokens) Tokens {
	if t > Largest-u {
		return Unbounded
	}
	return t + u
}

// Times multiplies two figures that are not negative. Zero times Unbounded is zero.
func (t Tokens) Times(u Tokens) Tokens {
	if t == 0 || u == 0 {
		return 0
	}
	if t > Largest/u {
		return Unbounded
	}
	return t * u
}

func (t Tokens) String() string {
	if !t.Bounded() {
		return "unbounded"
	}
	return diag.Thousands(int64(t))
}

// Dollars is a cost: NaN if some model is unpriced, and infinite where calls are unbounded.
type Dollars float64

// Unknown reports whether a model without a price has a part in d.
func (d Dollars) Unknown() bool { return math.IsNaN(float64(d)) }

// Finite reports whether d is a number: neither unknown nor unbounded.
func (d Dollars) Finite() bool { return !d.Unknown() && !math.IsInf(float64(d), 0) }

// RoundingError is the share by which two equal costs can differ, when they are added up in another order.
const RoundingError = 1e-9
