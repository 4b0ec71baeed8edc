package config

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// Budget holds the thresholds on one graph's growth. In the zero value none is set.
type Budget struct {
	MaxIncrease     TokenThreshold
	MaxCostIncrease CostThreshold
	// MaxMonthlyIncrease is for the graphs that the usage file gives a run count. No allowance applies to it.
	MaxMonthlyIncrease CostThreshold
	allowance          threshold // never a percentage
}

// With returns b, with the thresholds that other sets in place of its own.
func (b Budget) With(other Budget) Budget {
	return Budget{
		MaxIncrease:        cmp.Or(other.MaxIncrease, b.MaxIncrease),
		MaxCostIncrease:    cmp.Or(other.MaxCostIncrease, b.MaxCostIncrease),
		MaxMonthlyIncrease: cmp.Or(other.MaxMonthlyIncrease, b.MaxMonthlyIncrease),
		allowance:          cmp.Or(other.allowance, b.allowance),
	}
}

// HasThreshold reports whether any growth is limited.
func (b Budget) HasThreshold() bool { return b.MaxIncrease.IsSet() || b.MaxCostIncrease.IsSet() }

// ExceedsTokens reports whether a figure grew by more than max-increase and the allowance.
func (b Budget) ExceedsTokens(before, after budget.Tokens) bool {
	return after-before > budget.Tokens(b.allowance.amount) && b.MaxIncrease.exceeded(float64(before), float64(after), 0)
}

// ExceedsCost reports whether a cost grew by more than max-cost-increase, and by more than the
// allowance costs at a price for one token.
func (b Budget) ExceedsCost(before, after, price budget.Dollars) bool {
	slack := float64(after) * budget.RoundingError
	return float64(after-before) > b.allowance.amount*float64(price)+slack && b.MaxCostIncrease.exceeded(float64(before), float64(after), slack)
}

// A threshold is an amount of growth, or a percentage of the figure before it.
type threshold struct {
	text    string // as written; empty if it is not set
	amount  float64
	percent bool
}

func (t threshold) String() string { return t.text }

// IsSet reports whether the configuration gives a value.
func (t threshold) IsSet() bool { return t.text != "" }

func (t threshold) exceeded(before, after, slack float64) bool {
	allowed := t.amount
	if t.percent {
		// Allow for floating point, in which 8.2% of 1,000 is a little under 82.
		allowed = math.Round(before*t.amount*1e7) / 1e9
	}
	return t.IsSet() && after-before > allowed+slack
}

// A TokenThreshold is written `10%`, `5k` or `5000`. Its pointer is a flag value.
type TokenThreshold struct{ threshold }

// Set parses text. The empty text sets no threshold.
func (t *TokenThreshold) Set(text string) (err error) {
	t.threshold, err = parseThreshold(text, "a percentage such as 10%, or tokens such as 5k or 5000", parseTokens)
	return err
}

// Type names the value in a command's help.
func (TokenThreshold) Type() string { return "limit" }

// A CostThreshold is written `25%`, `$0.50` or `0.50`. Its pointer is a flag value.
type CostThreshold struct{ threshold }

// Set parses text. The empty text sets no threshold.
func (t *CostThreshold) Set(text string) (err error) {
	t.threshold, err = parseThreshold(text, "a percentage such as 25%, or dollars such as $0.50 or 0.50", parseDollars)
	return err
}

// Type names the value in a command's help.
func (CostThreshold) Type() string { return "limit" }

// Exceeded reports whether a cost grew by more than t. A percentage does not apply to a cost that is new.
func (t CostThreshold) Exceeded(before, after budget.Dollars) bool {
	return (before > 0 || !t.percent) && t.exceeded(float64(before), float64(after), float64(before)*budget.RoundingError+1e-9)
}

func parseThreshold(text, want string, parseAmount func(string) (float64, bool)) (threshold, error) {
	parse := func(text string) (t threshold, ok bool) {
		t.text = text
		if number, percent := strings.CutSuffix(text, "%"); percent {
			t.percent = true
			t.amount, ok = parseDecimal(number)
		} else {
			t.amount, ok = parseAmount(text)
		}
		return t, ok
	}
	if t, ok := parse(text); ok || text == "" {
		return t, nil
	}
	return threshold{}, notA(want, text, parse)
}

// notA says that text is not what is wanted, and offers another spelling if parse accepts that.
func notA[T any](want, text string, parse func(string) (T, bool)) error {
	err := fmt.Errorf("%s is not %s", yamlfile.Quote(text), want)
	guess := respell(text)
	if _, ok := parse(guess); ok {
		return fmt.Errorf("%w; did you mean `%s`?", err, guess)
	}
	return err
}

// respell corrects the common misspellings of a number, such as "5,000", "1.5k" and "10 percent".
func respell(text string) string {
	text = strings.NewReplacer(" ", "", "_", "", "+", "", "percent", "%", "pct", "%", "%%", "%", "tokens", "", "usd", "").
		Replace(strings.ToLower(text))
	if last := strings.LastIndex(text, ","); last >= 0 && len(text[last+1:]) == 3 {
		return strings.ReplaceAll(text, ",", "")
	}
	text = strings.Replace(text, ",", ".", 1)
	if dollars, ok := strings.CutSuffix(text, "$"); ok {
		return "$" + dollars
	}
	if number, ok := strings.CutSuffix(text, "m"); ok {
		if millions, ok := parseDecimal(number); ok {
			return strconv.FormatFloat(millions*1000, 'f', 0, 64) + "k"
		}
	}
	if number, ok := strings.CutSuffix(text, "k"); ok && strings.Contains(number, ".") {
		if thousands, ok := parseDecimal(number); ok {
			return strconv.FormatFloat(thousands*1000, 'f', 0, 64)
		}
	}
	return text
}

// ParseTokens reads a count of tokens, such as 50000 or 50k.
func ParseTokens(text string) (int64, error) {
	tokens, ok := parseTokens(text)
	if !ok {
		return 0, notA("a number of tokens, such as 50000 or 50k", text, parseTokens)
	}
	return int64(tokens), nil
}

// parseTokens takes no count too large for a float64 to hold exactly.
func parseTokens(text string) (float64, bool) {
	if thousands, ok := strings.CutSuffix(text, "k"); ok && thousands != "" {
		text = thousands + "000"
	}
	count, err := strconv.ParseUint(text, 10, 53)
	return float64(count), err == nil
}

func parseDollars(text string) (float64, bool) { return parseDecimal(strings.TrimPrefix(text, "$")) }

// parseDecimal takes digits and a point only: no sign, exponent or infinity.
func parseDecimal(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && strings.Trim(text, "0123456789.") == ""
}
