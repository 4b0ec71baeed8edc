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

// unavailableMessage matches the client's words for a rate limit and for an API that cannot be reached.
var unavailableMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)API Error:.*(\b429\b|connect|ENOTFOUND|EAI_AGAIN)|rate[ _]limit`)
})

// StopsRun reports whether an error message of Claude Code must stop the run, whatever on_failure says.
//
// After a failure of the account, every other call would fail too. A rate limit or a lost connection
// is not the node's fault either, but it may pass. So a retry or a fallback may be tried, but the
// step is not skipped: a run could then succeed without one answer.
func StopsRun(message string, skipFollows bool) bool {
	return isAccountFailure(message) || skipFollows && unavailableMessage().MatchString(message)
}

func isAccountFailure(message string) bool { return accountMessage().MatchString(message) }

// isAccountNotice is isAccountFailure for text that a model may have written. Some versions of the
// client report a subscription's limit as if it were the answer.
func isAccountNotice(text string) bool {
	match := accountMessage().FindStringIndex(text)
	return match != nil && match[0] == 0
}
