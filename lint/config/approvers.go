package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// approvers reads a list of GitHub logins. Each may start with @, as people write them.
func (p *parser) approvers(v yamlfile.Value) (logins []string) {
	for _, item := range p.List(v) {
		p.Scalar(item, func(text string) error {
			login := strings.TrimPrefix(text, "@")
			logins = append(logins, login)
			name := strings.ToLower(strings.TrimSuffix(login, "[bot]"))
			switch {
			case strings.Contains(name, "/"):
				return fmt.Errorf("%s is a team, whose members a job cannot read; list their logins", yamlfile.Quote(text))
			case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
				return fmt.Errorf("%s is not a GitHub login; write a list, such as [one, another]", yamlfile.Quote(text))
			}
			return nil
		})
	}
	if len(logins) == 0 {
		p.Check(v, errors.New("name at least one login, or leave the key out to let anyone approve"))
	}
	return logins
}
