package config

import (
	"errors"
	"strings"

	"github.com/graft-lang/graft-action/compiler/tools"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// commands reads the `tools` key: the command lines that `lint` and `test_run` may run.
func (p *parser) commands(v yamlfile.Value) tools.Commands {
	commands := tools.Commands{}
	var fields []yamlfile.Field
	for name := range tools.Known {
		if tools.IsLimited(name) {
			fields = append(fields, yamlfile.Key(name, func(v yamlfile.Value) { commands[name] = p.commandLines(v) }))
		}
	}
	p.Fields(v, fields...)
	return commands
}

func (p *parser) commandLines(v yamlfile.Value) (lines []string) {
	for _, item := range p.List(v) {
		p.Scalar(item, func(text string) error {
			line := strings.TrimSpace(text)
			if line == "" || item.Absent() || strings.Contains(line, "\n") {
				return errors.New("expected a command on one line; give each command an item of its own")
			}
			lines = append(lines, line)
			return nil
		})
	}
	return lines
}
