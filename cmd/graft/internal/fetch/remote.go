package fetch

import (
	"context"
	"encoding/base64"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/graft-lang/graft-action/lint/git"
)

// An Origin is the repository that the job runs for. The token is sent to its host alone.
type Origin struct {
	URL, Token string
	// Pauses are the waits before a fetch is tried again. Once all are used up, no fetch is retried until one works.
	Pauses []time.Duration
}

// A remote is one way to fetch: an address, and the git settings that go with it.
type remote struct {
	url      string
	settings []setting
}

// A setting reaches git through its environment, so a secret is in no argument list and no file.
type setting struct{ key, value string }

// remoteName is the temporary repository's name for whichever remote it fetches from.
const remoteName = "graft"

func configure(repo *git.Repo, settings []setting) *git.Repo {
	for _, s := range settings {
		repo = repo.WithConfig(s.key, s.value)
	}
	return repo
}

// findRemotes returns the ways to fetch, the best first: the checkout's remote with the token, then
// with the credentials that the checkout stored. The origin comes last, if that remote is missing or uses ssh.
func findRemotes(ctx context.Context, checkout *git.Repo, origin Origin) []remote {
	var token []setting
	server, err := url.Parse(origin.URL)
	if err == nil && server.Host != "" && origin.Token != "" {
		token = authorization(server, "x-access-token", origin.Token)
	}
	var fallback []remote
	if origin.URL != "" {
		fallback = []remote{{origin.URL, token}}
	}
	address := remoteURL(ctx, checkout)
	if address == "" {
		return fallback
	}
	if !filepath.IsAbs(address) && !strings.Contains(address, ":") {
		address = filepath.Join(checkout.Root, address)
	}
	if filepath.IsAbs(address) || strings.HasPrefix(address, "file://") {
		// It belongs to the workspace's owner, and git does not pass our settings to the serving side.
		return []remote{{address, []setting{{"remote." + remoteName + ".uploadpack", "git -c 'safe.directory=*' upload-pack"}}}}
	}
	stored := storedSettings(ctx, checkout)
	own, err := url.Parse(address)
	if err != nil || own.Scheme != "https" && own.Scheme != "http" { // a container has no keys for ssh
		return append([]remote{{address, stored}}, fallback...)
	}
	if own.User != nil { // git would put the password in its helper's arguments
		password, _ := own.User.Password()
		stored = append(stored, authorization(own, own.User.Username(), password)...)
		own.User = nil
	}
	var remotes []remote
	if token != nil && own.Scheme == server.Scheme && strings.EqualFold(own.Host, server.Host) {
		remotes = append(remotes, remote{own.String(), slices.Concat(stored, token)})
	}
	if remotes == nil || len(stored) > 0 {
		remotes = append(remotes, remote{own.String(), stored})
	}
	return remotes
}

// authorization returns the settings that send credentials to one host, in place of any stored for it.
func authorization(host *url.URL, user, password string) []setting {
	section := "http." + host.Scheme + "://" + host.Host + "/."
	return []setting{
		{section + "extraheader", ""},
		{section + "extraheader", "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))},
		{section + "followRedirects", "false"}, // git would take the header along to the new host
	}
}

// remoteURL returns the address that a checkout came from, or "".
func remoteURL(ctx context.Context, repo *git.Repo) string {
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
func storedSettings(ctx context.Context, repo *git.Repo) (settings []setting) {
	out, _ := repo.Run(ctx, "config", "--local", "--includes", "-z", "--get-regexp", `^(http\.|credential\.|core\.sshcommand$)`)
	for record := range strings.SplitSeq(out, "\x00") {
		if key, value, ok := strings.Cut(record, "\n"); ok {
			settings = append(settings, setting{key, value})
		}
	}
	return settings
}
