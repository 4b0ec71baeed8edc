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

// at returns the price of a call with so much input.
func (p Price) at(in Tokens) Price {
	if p.Long != nil && in > p.LongFrom {
		return *p.Long
	}
	return p
}

// upTo returns the highest price of a call with so much input or less.
func (p Price) upTo(in Tokens) Price {
	long := p.at(in)
	return Price{Input: max(p.Input, long.Input), Output: max(p.Output, long.Output)}
}

func (p Price) same(q Price) bool { return p == q || math.IsNaN(p.Input) }

func (p Price) cost(in, out float64) float64 {
	if math.IsNaN(p.Input) {
		return p.Input
	}
	return (Product(in, p.Input) + Product(out, p.Output)) / 1e6
}

// Highest returns the most that one token can cost with a model, in a call with so much input or
// less. It is unknown for a model with no price.
func (p Prices) Highest(model string, in Tokens) Dollars {
	price := p.of(model).upTo(in)
	return Dollars(max(price.Input, price.Output) / 1e6)
}

// Undercuts reports whether some token costs less at p than at other.
func (p Price) Undercuts(other Price) bool {
	long, otherLong := p.at(Unbounded), other.at(Unbounded)
	return p.Input < other.Input || p.Output < other.Output || long.Input < otherLong.Input || long.Output < otherLong.Output
}

func (p Price) String() string { return fmt.Sprintf("$%v in and $%v out", p.Input, p.Output) }
