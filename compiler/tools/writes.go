package tools

// CanWrite reports whether a tool runs commands or can change files. A name that is not known to be
// harmless counts, since it may be any of Claude Code's tools or an MCP server's.
func CanWrite(name string) bool {
	t, known := find(name)
	if !known {
		t.client = []string{name}
	}
	for _, client := range t.client {
		switch client {
		case "Read", "Glob", "Grep", "WebFetch", "WebSearch":
		default:
			return true
		}
	}
	return false
}
