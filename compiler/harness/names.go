package harness

import (
	"path"
	"strings"

	"github.com/graft-lang/graft-action/compiler/run/store"
)

// Where Claude Code looks, relative to the project folder.
const (
	agentDir     = ".claude/agents"
	ruleDir      = ".claude/rules"
	settingsFile = ".claude/settings.json"
	planPrefix   = "graft-"
)

// A Pipeline is a graph's name in lower case. It names a harness and all of its files, so that
// harnesses which share a node stay apart.
type Pipeline string

func (p Pipeline) planFile() string { return ruleDir + "/" + planPrefix + string(p) + ".md" }

func (p Pipeline) agentFile(node string) string {
	return agentDir + "/" + string(p) + "-" + strings.ToLower(node) + ".md"
}

// agentName avoids underscores, which Claude Code does not promise to accept in a name.
func (p Pipeline) agentName(node string) string {
	return strings.ReplaceAll(string(p)+"-"+strings.ToLower(node), "_", "-")
}

func (p Pipeline) lockName() string    { return "harness-" + string(p) }
func (p Pipeline) sessionDir() string  { return store.SessionDir + "/harness/" + string(p) }
func (p Pipeline) journalFile() string { return p.sessionDir() + "/journal.json" }

func (p Pipeline) contextFile(context string) string {
	return p.sessionDir() + "/contexts/" + context + ".json"
}

func (p Pipeline) inputFile(node string) string {
	return p.sessionDir() + "/inputs/" + strings.ToLower(node) + ".json"
}

func (p Pipeline) outputFile(node string) string {
	return p.sessionDir() + "/outputs/" + strings.ToLower(node) + ".json"
}

// Project returns the folder whose harness the named file may be part of: an agent or a plan.
func Project(name string) (dir string, ok bool) {
	if !strings.HasSuffix(name, ".md") {
		return "", false
	}
	folder, base := path.Split("/" + name)
	dir, ok = strings.CutSuffix(folder, "/"+agentDir+"/")
	if !ok && strings.HasPrefix(base, planPrefix) {
		dir, ok = strings.CutSuffix(folder, "/"+ruleDir+"/")
	}
	return path.Join(".", dir), ok
}

// ShellWord returns text as one word for a POSIX shell, which is what Claude Code runs commands in.
func ShellWord(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// program returns the command as a shell word. A relative path is joined to project, if one is given.
func (o Origin) program(project string) string {
	if o.Command == "" {
		return DefaultCommand
	}
	word := ShellWord(o.Command)
	absolute := path.IsAbs(o.Command) || strings.Contains(o.Command, ":/")
	if project != "" && strings.Contains(o.Command, "/") && !absolute {
		return project + "/" + word
	}
	return word
}

// projectVariable is how a hook's command finds the project, whatever the current folder.
const projectVariable = `"$CLAUDE_PROJECT_DIR"`

// hookArguments is what follows the program in a hook's command.
func (p Pipeline) hookArguments(action string) string {
	return " hook " + action + " --project " + projectVariable + " " + string(p)
}
