package claude

import (
	"regexp"
	"sync"
)

// accountMessage matches the client's words for a missing login, a refused key, no credit, and the
// usage limits of a subscription or an organization.
var accountMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)not logged in|run /login|failed to authenticate|invalid api key|oauth token|API Error: 40[123]|` +
		`credit balance|you(.ve| have) (hit|reached) your [\w -]*limit|(claude (ai )?)?(usage|session|weekly|hour) limit reached|` +
		`(you.re )?out of extra usage|organization has been disabled`)
})

// IsAccountFailure reports whether an error message of Claude Code blames the account. Every other
// call would then fail too, so retries, fallbacks and skips are of no use.
func IsAccountFailure(message string) bool { return accountMessage().MatchString(message) }

// isAccountNotice is IsAccountFailure for text that a model may have written. Some versions of the
// client report a subscription's limit as if it were the answer.
func isAccountNotice(text string) bool {
	match := accountMessage().FindStringIndex(text)
	return match != nil && match[0] == 0
}
