package harness

import (
	"path"
	"strings"
)

// Where Claude Code looks, relative to the project folder.
const (
	claudeDir    = ".claude"
	agentDir     = claudeDir + "/agents"
	ruleDir      = claudeDir + "/rules"
	settingsFile = claudeDir + "/settings.json"
	planPrefix   = "graft-"
)

// A Pipeline is a graph's name in lower case. It names a harness and all of its files, so that
// harnesses which share a node stay apart.
type Pipeline string

func (p Pipeline) planFile() string { return ruleDir + "/" + planPrefix + string(p) + ".md" }

func (p Pipeline) agentFile(node string) string {
	return agentDir + "/" + string(p) + "-" + strings.ToLower(node) + ".md"
}

// Agent returns the name of a node's agent.
func (p Pipeline) Agent(node string) string { return normalize(string(p) + "-" + node) }

// MayOwn reports whether an agent's name starts like those of the pipeline. It reads no file.
func (p Pipeline) MayOwn(agent string) bool { return strings.HasPrefix(normalize(agent), p.Agent("")) }

// normalize returns an agent's name in lower case with hyphens, the form that Claude Code documents.
// A launch of `Review_Lint` or `review lint` starts review-lint too.
func normalize(agent string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == ' ' {
			return '-'
		}
		return r
	}, strings.ToLower(agent))
}

// Project returns the project whose harness a file may be part of. The file is an agent, a plan,
// or a symbolic link in the place of one of their folders.
func Project(name string) (dir string, ok bool) {
	if !strings.Contains(name, claudeDir) {
		return "", false
	}
	name = "/" + name
	if strings.HasSuffix(name, ".md") {
		folder, base := path.Split(name)
		if strings.HasSuffix(folder, "/"+agentDir+"/") || strings.HasSuffix(folder, "/"+ruleDir+"/") && strings.HasPrefix(base, planPrefix) {
			name = path.Clean(folder)
		}
	}
	for _, folder := range [...]string{claudeDir, agentDir, ruleDir} {
		if dir, ok = strings.CutSuffix(name, "/"+folder); ok {
			return path.Join(".", dir), true
		}
	}
	return "", false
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
