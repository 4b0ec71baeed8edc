package budget

// A Metric is one way to read a cost tree. To add one, give it a value for a call (Call.Amount), a
// count for loops and fallbacks (times), and its branches (estimator.choose).
type Metric uint8

// The metrics. Each takes its own branches: the one with the most tokens need not cost the most dollars.
const (
	Best Metric = iota
	BestUSD
	Worst
	WorstUSD
	// Calls is the most calls that are made, and CallsUSD the most that it costs to send each of them
	// one token. They count a loop's items, which go to every call of a pass.
	Calls
	CallsUSD
	metrics
)

// ceiling reports whether a metric assumes every failure, every pass and the most expensive branch.
func (m Metric) ceiling() bool { return m >= Worst }

// Amounts holds a number for each metric. Floats are exact up to 2^53, where figures end, and
// cannot wrap round beyond it.
type Amounts [metrics]float64

// times returns a count that is best in the best case, and worst in the worst.
func times(best, worst float64) Amounts {
	return Amounts{Best: best, BestUSD: best, Worst: worst, WorstUSD: worst, Calls: worst, CallsUSD: worst}
}

// Product is a × b, except that zero times infinity, or times an unknown cost, is zero.
func Product(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return float64(a * b) // the conversion forbids fused multiplication, which differs by processor
}
