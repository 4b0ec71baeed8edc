package budget

import (
	"fmt"
	"math"
)

// A Price is what a model charges, in dollars per million tokens.
type Price struct {
	Input, Output float64
	// Long, if set, is the price of a call whose input is above LongFrom tokens.
	Long     *Price
	LongFrom Tokens
}

// Prices maps the model names in source files to their prices.
type Prices map[string]Price

// DefaultPrices returns Anthropic's list prices for the models that Claude Code's aliases select:
// Fable, Opus 5.5, Sonnet 5.5 and Haiku 5.5.
func DefaultPrices() Prices {
	return Prices{
		"fable":  {Input: 8, Output: 40},
		"opus":   {Input: 4, Output: 20},
		"sonnet": {Input: 2, Output: 10},
		"haiku":  {Input: 0.10, Output: 0.50, LongFrom: 100_000, Long: &Price{Input: 0.50, Output: 2.50}},
	}
}

// Cost returns the price of one call.
func (p Prices) Cost(model string, in, out Tokens) Dollars {
	return Dollars(p.of(model).at(in).cost(in.Float(), out.Float()))
}

// WithCacheWrites returns the plain input tokens that cost as much as some input, of which a part was
// written to the cache. A write that lasts five minutes costs a quarter more.
func WithCacheWrites(input, written float64) float64 { return input + written/4 }

// of returns a price that is not a number for an unknown model.
func (p Prices) of(model string) Price {
	if price, ok := p[model]; ok {
		return price
	}
	return Price{Input: math.NaN(), Output: math.NaN()}
}

// A rate is the part of a Price that applies to one call.
type rate struct{ input, output float64 }

// at returns the rate of a call with so much input.
func (p Price) at(in Tokens) rate {
	if p.Long != nil && in > p.LongFrom {
		p = *p.Long
	}
	return rate{p.Input, p.Output}
}

// upTo returns the highest rate of a call with so much input or less.
func (p Price) upTo(in Tokens) rate {
	long := p.at(in)
	return rate{max(p.Input, long.input), max(p.Output, long.output)}
}

func (r rate) same(other rate) bool { return r == other || math.IsNaN(r.input) }

func (r rate) cost(in, out float64) float64 {
	if math.IsNaN(r.input) {
		return r.input
	}
	return (Product(in, r.input) + Product(out, r.output)) / 1e6
}

// Highest returns the most that one token can cost with a model, in a call with so much input or
// less. It is unknown for a model with no price.
func (p Prices) Highest(model string, in Tokens) Dollars {
	price := p.of(model).upTo(in)
	return Dollars(max(price.input, price.output) / 1e6)
}

// Undercuts reports whether some token costs less at p than at other.
func (p Price) Undercuts(other Price) bool {
	long, otherLong := p.at(Unbounded), other.at(Unbounded)
	return p.Input < other.Input || p.Output < other.Output || long.input < otherLong.input || long.output < otherLong.output
}

func (p Price) String() string { return fmt.Sprintf("$%v in and $%v out", p.Input, p.Output) }
