package github

import (
	"net/url"
	"strings"
)

// A marker is the hidden last line of each comment that we write. It holds the key that tells one
// job's comments from another's, and may hold some state. It counts on the last line only,
// because the lines above can quote a user's text.
type marker struct{ key string }

func (m marker) opening() string { return "<!-- graft-action:" + url.QueryEscape(m.key) + " " }

// sign returns text with the marker below it. state must be free of spaces and angle brackets.
func (m marker) sign(text, state string) string {
	if state != "" {
		state += " "
	}
	return strings.TrimRight(text, "\n") + "\n\n" + m.opening() + state + "-->"
}

// read reports whether body carries the marker, and returns its state.
func (m marker) read(body string) (state string, signed bool) {
	body = normalize(body)
	rest, opens := strings.CutPrefix(body[strings.LastIndexByte(body, '\n')+1:], m.opening())
	state, closes := strings.CutSuffix(rest, "-->")
	return strings.TrimSpace(state), opens && closes
}

// normalize undoes what GitHub's editor does to a comment that is opened and saved.
func normalize(body string) string { return strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")) }
