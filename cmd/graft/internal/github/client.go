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
	owner, repo   string
	rest, graphQL *url.URL
	http          *http.Client
	retries       retries
	login         string // the token's, once known
}

const (
	requestTimeout = 15 * time.Second
	pageSize       = 100
)

// NewClient returns a client for the API that an event names. Its error says what is missing.
func NewClient(event *Event, token string) (*Client, error) {
	owner, repo, named := strings.Cut(event.Repository, "/")
	switch {
	case token == "":
		return nil, errors.New("`github-token` is empty")
	case event.APIURL == "" || !named:
		return nil, errors.New("`GITHUB_API_URL` or `GITHUB_REPOSITORY` is not set")
	}
	rest, err := url.Parse(event.APIURL + "/")
	if err != nil {
		return nil, err
	}
	graphQL, err := url.Parse(cmp.Or(event.GraphQLURL, strings.TrimSuffix(event.APIURL, "/v3")+"/graphql"))
	if err != nil {
		return nil, err
	}
	return &Client{
		owner: owner, repo: repo, rest: rest, graphQL: graphQL,
		http:    &http.Client{Timeout: requestTimeout, Transport: &tokenTransport{token, []*url.URL{rest, graphQL}}},
		retries: retries{timeLeft: maxRetryTime, firstPause: firstPause},
	}, nil
}

// api returns a fresh go-github client. After a rate limit, a used one would fail calls without
// sending them, even once the wait that GitHub asked for is over.
func (c *Client) api() *gh.Client {
	api := gh.NewClient(c.http)
	api.BaseURL = c.rest
	return api
}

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

// send makes a request that go-github has no method for, or none that decodes only what is needed.
func (c *Client) send(ctx context.Context, method, address string, body, answer any) error {
	return c.retries.do(ctx, func() (*gh.Response, error) {
		api := c.api()
		request, err := api.NewRequest(method, address, body)
		if err != nil {
			return nil, err
		}
		return api.Do(ctx, request, answer)
	})
}

// get reads something below the repository's address.
func (c *Client) get(ctx context.Context, path string, answer any) error {
	return c.send(ctx, http.MethodGet, fmt.Sprintf("repos/%s/%s/%s", c.owner, c.repo, path), nil, answer)
}

// list reads every page of a list.
func list[Item any](ctx context.Context, c *Client, read func(gh.ListOptions) ([]Item, *gh.Response, error)) ([]Item, error) {
	var all []Item
	for page := 1; ; {
		var items []Item
		var response *gh.Response
		err := c.retries.do(ctx, func() (_ *gh.Response, err error) {
			items, response, err = read(gh.ListOptions{Page: page, PerPage: pageSize})
			return response, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if response.NextPage <= page {
			return all, nil
		}
		page = response.NextPage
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
	err := c.send(ctx, http.MethodPost, c.graphQL.String(), map[string]string{"query": "query { viewer { login } }"}, &answer)
	if answer.Data.Viewer.Login == "" && c.send(ctx, http.MethodGet, "user", nil, &answer) != nil && err != nil && !Refused(err) {
		return err
	}
	c.login = cmp.Or(answer.Data.Viewer.Login, answer.Login, workflowLogin)
	return nil
}

// isUs reports whether user is the token's own account.
func (c *Client) isUs(user *gh.User) bool { return strings.EqualFold(user.GetLogin(), c.login) }
