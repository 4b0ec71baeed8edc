package config

import (
	"errors"
	"strings"

	"github.com/graft-lang/graft-action/compiler/tools"
)

// commands reads the `tools` key: the command lines that `lint` and `test_run` may run.
func (p *parser) commands(v value) tools.Commands {
	commands := tools.Commands{}
	var fields []field
	for name := range tools.Known {
		if tools.IsLimited(name) {
			fields = append(fields, field{name, func(v value) { commands[name] = p.commandLines(v) }})
		}
	}
	p.fields(v, fields...)
	return commands
}

func (p *parser) commandLines(v value) (lines []string) {
	for _, item := range p.list(v) {
		p.scalar(item, func(text string) error {
			line := strings.TrimSpace(text)
			if line == "" || item.absent() || strings.Contains(line, "\n") {
				return errors.New("expected a command on one line; give each command an item of its own")
			}
			lines = append(lines, line)
			return nil
		})
	}
	return lines
}
