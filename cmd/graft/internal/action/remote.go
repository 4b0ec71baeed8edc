package action

import (
	"context"
	"encoding/base64"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/lint/git"
)

// A remote is one way to fetch: an address, and the git settings that go with it. These reach git
// through its environment, so a secret is in no argument list and no file.
type remote struct {
	address  string
	settings [][2]string
}

// remoteName is what the scratch repository calls whichever remote it fetches from.
const remoteName = "graft"

func (r remote) configure(repo *git.Repo) *git.Repo {
	for _, setting := range r.settings {
		repo = repo.WithConfig(setting[0], setting[1])
	}
	return repo
}

// remotes returns the ways to fetch, the best first: the checkout's own remote with the token, then
// with what the checkout stored, and the event's repository if that remote is of no use here.
func remotes(ctx context.Context, c *checkout, event *github.Event, token string) []remote {
	var signed [][2]string
	server, err := url.Parse(event.ServerURL)
	if err == nil && server.Host != "" && token != "" {
		signed = authorization(server, "x-access-token", token)
	}
	var last []remote
	if event.RepositoryURL() != "" {
		last = []remote{{event.RepositoryURL(), signed}}
	}
	address := ownRemote(ctx, c.repo)
	if address == "" {
		return last
	}
	stored := storedSettings(ctx, c.repo)
	own, err := url.Parse(address)
	switch {
	case filepath.IsAbs(address) || !strings.Contains(address, ":") || strings.HasPrefix(address, "file://"):
		if !filepath.IsAbs(address) && !strings.Contains(address, ":") {
			address = filepath.Join(c.root, address)
		}
		// It has the workspace's owner, and git passes no settings on to the serving side.
		return []remote{{address, [][2]string{{"remote." + remoteName + ".uploadpack", "git -c 'safe.directory=*' upload-pack"}}}}
	case err != nil || own.Scheme != "https" && own.Scheme != "http": // a container has no keys for ssh
		return append([]remote{{address, stored}}, last...)
	}
	if own.User != nil { // git would put the address in its helper's arguments
		password, _ := own.User.Password()
		stored = append(stored, authorization(own, own.User.Username(), password)...)
		own.User = nil
	}
	if signed == nil || !github.SameHost(server, own) {
		return []remote{{own.String(), stored}}
	}
	ways := []remote{{own.String(), slices.Concat(stored, signed)}}
	if len(stored) > 0 {
		ways = append(ways, remote{own.String(), stored})
	}
	return ways
}

// authorization returns the settings that send credentials to one host, in place of any stored for it.
func authorization(host *url.URL, user, password string) [][2]string {
	section := "http." + host.Scheme + "://" + host.Host + "/."
	return [][2]string{
		{section + "extraheader", ""},
		{section + "extraheader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))},
		{section + "followRedirects", "false"}, // git would take the header along to the new host
	}
}

// ownRemote returns the address that a checkout came from, or "".
func ownRemote(ctx context.Context, repo *git.Repo) string {
	if repo == nil {
		return ""
	}
	address, err := repo.Run(ctx, "remote", "get-url", "origin")
	if err != nil {
		names, _ := repo.Run(ctx, "remote")
		first, _, _ := strings.Cut(names, "\n")
		address, _ = repo.Run(ctx, "remote", "get-url", "--", first)
	}
	return address
}

// storedSettings returns what a checkout's own configuration says about reaching a remote.
func storedSettings(ctx context.Context, repo *git.Repo) (settings [][2]string) {
	out, _ := repo.Run(ctx, "config", "--local", "--includes", "-z", "--get-regexp", `^(http\.|credential\.|core\.sshcommand$)`)
	for record := range strings.SplitSeq(out, "\x00") {
		if key, value, ok := strings.Cut(record, "\n"); ok {
			settings = append(settings, [2]string{key, value})
		}
	}
	return settings
}
