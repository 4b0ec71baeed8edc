package meter

import "github.com/graft-lang/graft-action/compiler/run"

// Usage is the token counts of the Messages API.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// Plus returns the sum of two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CacheWrite + v.CacheWrite, u.CacheRead + v.CacheRead, u.Output + v.Output}
}

// Minus returns by how much each count of u passes that of v, or 0.
func (u Usage) Minus(v Usage) Usage {
	return Usage{u.Input - v.Input, u.CacheWrite - v.CacheWrite, u.CacheRead - v.CacheRead, u.Output - v.Output}.Max(Usage{})
}

// Max returns the greater of each count.
func (u Usage) Max(v Usage) Usage {
	return Usage{max(u.Input, v.Input), max(u.CacheWrite, v.CacheWrite), max(u.CacheRead, v.CacheRead), max(u.Output, v.Output)}
}

// MeteredInput returns the input that counts against a budget. A cache read counts as a tenth of a
// token, since no model charges more than that for one.
func (u Usage) MeteredInput() int64 { return u.Input + u.CacheWrite + (u.CacheRead+9)/10 }

// Spent returns the usage as a run counts it.
func (u Usage) Spent() run.Spent {
	return run.Spent{Input: u.MeteredInput(), Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
}
