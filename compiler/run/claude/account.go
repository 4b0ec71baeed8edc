package claude

import (
	"regexp"
	"sync"
)

// accountMessages matches the client's words for a missing login, a refused key, no credit, and a
// subscription's limits.
var accountMessages = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)not logged in|run /login|failed to authenticate|invalid api key|oauth token|API Error: (401|402|403|429)|` +
		`credit balance|you.ve (hit|reached) your [\w -]*limit|(usage|session|weekly|hour) limit reached|out of (extra )?usage|organization has been disabled`)
})

// IsAccountFailure reports whether an error message of Claude Code blames the account. Every other
// call would then fail too, so retries, fallbacks and skips are of no use.
func IsAccountFailure(message string) bool { return accountMessages().MatchString(message) }
