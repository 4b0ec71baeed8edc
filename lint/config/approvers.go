package config

import (
	"errors"
	"fmt"
	"strings"
)

// approvers reads a list of GitHub logins. Each may start with @, as people write them.
func (p *parser) approvers(v value) (logins []string) {
	for _, item := range p.list(v) {
		p.scalar(item, func(text string) error {
			login := strings.TrimPrefix(text, "@")
			logins = append(logins, login)
			name := strings.ToLower(strings.TrimSuffix(login, "[bot]"))
			switch {
			case strings.Contains(name, "/"):
				return fmt.Errorf("%s is a team, whose members a job cannot read; list their logins", quote(text))
			case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
				return fmt.Errorf("%s is not a GitHub login; write a list, such as [one, another]", quote(text))
			}
			return nil
		})
	}
	if len(logins) == 0 {
		p.check(v, errors.New("name at least one login, or leave the key out to let anyone approve"))
	}
	return logins
}
