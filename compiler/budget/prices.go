package budget

import "math"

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
// Opus 5.5, Sonnet 5.5 and Haiku 5.5.
func DefaultPrices() Prices {
	return Prices{
		"opus":   {Input: 4, Output: 20},
		"sonnet": {Input: 2, Output: 10},
		"haiku":  {Input: 0.10, Output: 0.50, LongFrom: 100_000, Long: &Price{Input: 0.50, Output: 2.50}},
	}
}

// Cost returns the price of one call.
func (p Prices) Cost(model string, in, out Tokens) Dollars {
	price, ok := p[model]
	switch {
	case !ok:
		return Dollars(math.NaN())
	case !in.Bounded():
		return Dollars(math.Inf(1))
	case price.Long != nil && in > price.LongFrom:
		price = *price.Long
	}
	// The conversions forbid fused multiplication, so that every processor gives the same cents.
	return Dollars((float64(float64(in)*price.Input) + float64(float64(out)*price.Output)) / 1e6)
}
