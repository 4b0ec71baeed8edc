package run

import "github.com/graft-lang/graft-action/compiler/budget"

// Spent is what a run or a call has cost.
type Spent struct {
	Input      int64   `json:"input"` // as the meter counts it
	Output     int64   `json:"output"`
	CacheRead  int64   `json:"cache_read,omitempty"`
	CacheWrite int64   `json:"cache_write,omitempty"` // a part of Input
	Dollars    float64 `json:"usd"`                   // zero if it is not known
}

// Plus returns the sum of two amounts.
func (s Spent) Plus(t Spent) Spent {
	return Spent{s.Input + t.Input, s.Output + t.Output, s.CacheRead + t.CacheRead, s.CacheWrite + t.CacheWrite, s.Dollars + t.Dollars}
}

// Minus returns the difference of two amounts.
func (s Spent) Minus(t Spent) Spent {
	return s.Plus(Spent{-t.Input, -t.Output, -t.CacheRead, -t.CacheWrite, -t.Dollars})
}

// Total returns the tokens that count against the budget.
func (s Spent) Total() int64 { return s.Input + s.Output }

// ListPrice returns what the tokens of a call cost with a model.
func (s Spent) ListPrice(prices budget.Prices, model string) budget.Dollars {
	input := budget.WithCacheWrites(float64(s.Input), float64(s.CacheWrite))
	return prices.Cost(model, budget.TokensOf(input), budget.Tokens(s.Output))
}
