package harness

import (
	"fmt"
	"slices"
	"strings"
)

// The events of Claude Code that a harness handles.
const (
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	SubagentStop       = "SubagentStop"
	StopFailure        = "StopFailure" // an error of the API ended an agent
)

var hookEvents = [...]string{PreToolUse, PostToolUse, PostToolUseFailure, SubagentStop, StopFailure}

// The tools of Claude Code that every harness watches.
const (
	LaunchTool   = "Agent"
	HandbackTool = "SubagentHandback" // some sessions have agents answer through it
)

// A hook is a command in settings.json, with when it runs.
type hook struct{ event, matcher, command string }

// projectArgument tells a hook where the project is, whatever the current folder.
const (
	projectVariable = `"$CLAUDE_PROJECT_DIR"`
	projectArgument = " --project " + projectVariable + " "
)

// hooksFor returns the hooks of a harness whose nodes have these tools.
func (m marker) hooksFor(tools []string) []hook {
	serve := m.program(projectVariable) + " hook event" + projectArgument + string(m.Pipeline)
	prefix := m.Pipeline.Agent("")
	// Claude Code goes ahead when a hook fails, unless it exits 2. If graft is missing or crashes,
	// that must block what concerns the pipeline's agents, and nothing else that the user does.
	guarded := fmt.Sprintf(`e=$(cat); printf %%s "$e" | %s || case $e in *'_type":'*'"%s'*) exit 2;; esac`, serve, prefix)
	// Here exit 2 would send an agent that has finished back to work.
	unguarded := serve + " || exit 1"
	watched := slices.Compact(slices.Sorted(slices.Values(slices.Concat(tools, []string{LaunchTool, HandbackTool}))))
	return []hook{
		{PreToolUse, strings.Join(watched, "|"), guarded},
		{PostToolUse, LaunchTool, guarded},
		{PostToolUseFailure, LaunchTool, guarded},
		{SubagentStop, "^" + prefix, unguarded},
		{StopFailure, "", unguarded},
	}
}

// ownerOf returns the pipeline whose harness wrote a hook's command, or "" if it is the user's.
func ownerOf(command string) Pipeline {
	before, after, found := strings.Cut(command, projectArgument)
	// Earlier releases wrote `hook output`, which compiling has to remove.
	if !found || !strings.HasSuffix(before, " hook event") && !strings.HasSuffix(before, " hook output") {
		return ""
	}
	name, _, _ := strings.Cut(after, " ")
	return Pipeline(name)
}
