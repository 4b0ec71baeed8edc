package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// A Client calls the API about one repository. It is not safe for concurrent use.
type Client struct {
	// Writes counts the requests so far that asked for a change.
	Writes int

	repository    string // owner/name
	rest, graphQL *url.URL
	http          *http.Client
	retries       retries
	login         string // the token's, once known
	unversioned   bool   // GitHub has retired the version of the API that go-github asks for
}

const (
	requestTimeout = 15 * time.Second
	pageSize       = 100
)

// NewClient returns a client for the API that an event names. Without that or a token, each of its
// requests fails at once, with an error that says what is missing.
func NewClient(event *Event, token string) *Client {
	rest, restErr := url.Parse(event.APIURL + "/")
	graphQL, graphQLErr := url.Parse(cmp.Or(event.GraphQLURL, strings.TrimSuffix(event.APIURL, "/v3")+"/graphql"))
	unusable := cmp.Or(restErr, graphQLErr)
	if token == "" {
		unusable = errors.New("`github-token` is empty")
	} else if event.APIURL == "" || event.Repository == "" {
		unusable = errors.New("`GITHUB_API_URL` or `GITHUB_REPOSITORY` is not set")
	}
	return &Client{
		repository: event.Repository, rest: rest, graphQL: graphQL,
		http:    &http.Client{Timeout: requestTimeout, Transport: &tokenTransport{token, []*url.URL{rest, graphQL}}},
		retries: retries{timeLeft: maxRetryTime, firstPause: firstPause, unusable: unusable},
	}
}

// Usable reports whether c has what it needs to make requests.
func (c *Client) Usable() bool { return c.retries.unusable == nil }

// tokenTransport adds the token to requests for the configured hosts, and to no others, wherever a
// redirect leads.
type tokenTransport struct {
	token string
	hosts []*url.URL
}

func (s *tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if slices.ContainsFunc(s.hosts, func(host *url.URL) bool {
		return host.Scheme == request.URL.Scheme && strings.EqualFold(host.Host, request.URL.Host)
	}) {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

// request returns a function that makes one try of a request. A path is relative to the repository's
// address, unless it is a URL. The response is decoded into answer, which may be nil.
func (c *Client) request(ctx context.Context, method, path string, body, answer any) func() (*gh.Response, error) {
	return func() (*gh.Response, error) {
		// Each try gets a new client, since one that has met a rate limit refuses calls even after the wait.
		api := gh.NewClient(c.http)
		api.BaseURL = c.rest.JoinPath("repos", c.repository+"/")
		request, err := api.NewRequest(method, path, body)
		if err != nil {
			return nil, err
		}
		if method != http.MethodGet && path != c.graphQL.String() {
			c.Writes++
		}
		if c.unversioned {
			request.Header.Del("X-GitHub-Api-Version")
		}
		response, err := api.Do(ctx, request, answer)
		if response != nil && response.StatusCode == http.StatusGone && !c.unversioned {
			c.unversioned = true
			return c.request(ctx, method, path, body, answer)()
		}
		return response, err
	}
}

// send makes a request that is safe to repeat.
func (c *Client) send(ctx context.Context, method, path string, body, answer any) error {
	_, err := c.retries.do(ctx, c.request(ctx, method, path, body, answer))
	return err
}

func (c *Client) get(ctx context.Context, path string, answer any) error {
	return c.send(ctx, http.MethodGet, path, nil, answer)
}

// delete removes a comment of "issues" or "pulls", unless it is gone already.
func (c *Client) delete(ctx context.Context, kind string, id int64) error {
	if err := c.send(ctx, http.MethodDelete, fmt.Sprintf("%s/comments/%d", kind, id), nil, nil); !answered(err, http.StatusNotFound) {
		return err
	}
	return nil
}

// list reads every page of a list.
func list[Item any](ctx context.Context, c *Client, path string) (all []Item, _ error) {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	for page := 1; ; page++ {
		var items []Item
		response, err := c.retries.do(ctx, c.request(ctx, http.MethodGet, fmt.Sprintf("%s%sper_page=%d&page=%d", path, separator, pageSize, page), nil, &items))
		if err != nil {
			return nil, err
		}
		if all = append(all, items...); response.NextPage <= page {
			return all, nil
		}
	}
}

// workflowLogin is the login of a workflow's own token on github.com.
const workflowLogin = "github-actions[bot]"

// identify finds the token's login. GraphQL tells it for every kind of token, and REST for a personal
// one. If both refuse, it assumes the workflow's own token; the first comment that is posted corrects
// a wrong guess. If GitHub is down, it returns the error and assumes nothing.
func (c *Client) identify(ctx context.Context) error {
	if c.login != "" {
		return nil
	}
	var answer struct {
		Data  struct{ Viewer struct{ Login string } }
		Login string
	}
	graphQLErr := c.send(ctx, http.MethodPost, c.graphQL.String(), map[string]string{"query": "query { viewer { login } }"}, &answer)
	if answer.Data.Viewer.Login == "" {
		restErr := c.get(ctx, c.rest.JoinPath("user").String(), &answer)
		if restErr != nil && graphQLErr != nil && !Refused(graphQLErr) {
			return graphQLErr
		}
	}
	c.login = cmp.Or(answer.Data.Viewer.Login, answer.Login, workflowLogin)
	return nil
}

// isUs reports whether a login is the token's own.
func (c *Client) isUs(login string) bool { return strings.EqualFold(login, c.login) }
