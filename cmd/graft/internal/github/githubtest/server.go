// Package githubtest is a GitHub for tests, on loopback. It keeps one repository with its pull
// requests, serves it through git and the API, and refuses what the real one is documented to refuse.
package githubtest

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The repository, and the only token that opens it.
const (
	Repository = "acme/pipelines"
	Token      = "ghs_not-a-real-token"
)

// A Server is a GitHub Enterprise Server, which also answers at the addresses that github.com has.
// Its fields and pull requests may be used outside Serve.
type Server struct {
	URL      string
	Repo     *Repo
	Pulls    map[int]*Pull
	Login    string // whom the token acts as; only a personal token's lacks the suffix [bot]
	ReadOnly bool   // as the token is for a fork
	// RetiredVersion makes the API answer 410 to a request that names a version, as it will from March 2028.
	RetiredVersion bool
	// ReviewsNeedBody refuses a review with no text of its own, as GitHub's documentation says it does.
	ReviewsNeedBody bool

	t        testing.TB
	handler  http.Handler
	mu       sync.Mutex
	requests []string
	faults   []*Fault
	delays   map[string]func() // by request
	editors  map[int64]string  // who last edited a comment, by its id
	lastID   int64
	clock    time.Time
}

// A Fault is a wrong answer to requests.
type Fault struct {
	Request string // a method, a space and how the path ends
	Status  int
	Header  http.Header
	Errors  []any // the reasons of a 422: strings or objects
	Times   int   // zero for always
	Stored  bool  // the request is carried out all the same
}

// NewServer returns a server whose repository has no commit yet.
func NewServer(t testing.TB) *Server {
	s := &Server{Pulls: map[int]*Pull{}, Login: "github-actions[bot]", t: t, delays: map[string]func(){}, editors: map[int64]string{}, clock: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	root := t.TempDir()
	dir := filepath.Join(root, Repository)
	s.Repo = initRepo(t, dir, dir, "ref: refs/heads/main", "[core]\nbare=true\n[uploadpack]\nallowFilter=true")
	git := &cgi.Handler{Path: gitProgram, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: io.Discard}
	api := s.routes()
	s.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.takeDelay(r)()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, r.Method+" "+r.URL.Path)
		_, password, _ := r.BasicAuth()
		next, admitted := api, r.Header.Get("Authorization") == "Bearer "+Token
		if strings.HasPrefix(r.URL.Path, "/"+Repository) {
			next, admitted = git, password == Token
		}
		switch {
		case !admitted || len(r.Header.Values("Authorization")) != 1:
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case s.RetiredVersion && r.Header.Get("X-GitHub-Api-Version") != "":
			refuse(w, http.StatusGone, "This version of the API is no longer supported")
		case !s.injectFault(w, r, next):
			next.ServeHTTP(w, r)
		}
	})
	server := httptest.NewServer(s.handler)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// ServeTLS makes the server answer at an https address too, and returns that server.
func (s *Server) ServeTLS() *httptest.Server {
	server := httptest.NewUnstartedServer(s.handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // clients that do not trust it
	server.StartTLS()
	s.t.Cleanup(server.Close)
	return server
}

// Delay holds up the next request of a kind, written as in a Fault, while something else happens.
// Other requests are served meanwhile.
func (s *Server) Delay(request string, meanwhile func()) {
	s.locked(func() { s.delays[request] = meanwhile })
}

func (s *Server) takeDelay(r *http.Request) func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for request, meanwhile := range s.delays {
		if matches(r, request) {
			delete(s.delays, request)
			return meanwhile
		}
	}
	return func() {}
}

func matches(r *http.Request, request string) bool {
	method, end, _ := strings.Cut(request, " ")
	return r.Method == method && strings.HasSuffix(r.URL.Path, end)
}

// Inject adds a fault, which lasts until ClearFaults.
func (s *Server) Inject(fault Fault) {
	s.locked(func() { s.faults = append(s.faults, &fault) })
}

// ClearFaults removes all faults.
func (s *Server) ClearFaults() { s.locked(func() { s.faults = nil }) }

func (s *Server) injectFault(w http.ResponseWriter, r *http.Request, next http.Handler) bool {
	for i, fault := range s.faults {
		if !matches(r, fault.Request) {
			continue
		}
		if fault.Times--; fault.Times == 0 {
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		if fault.Stored {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		for name, values := range fault.Header {
			w.Header()[name] = values
		}
		refuse(w, fault.Status, http.StatusText(fault.Status), fault.Errors...)
		return true
	}
	return false
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// Serve runs a client of the API, and returns its requests, each as a method and a path.
func (s *Server) Serve(client func()) (requests []string) {
	s.locked(func() { s.requests = nil })
	client()
	s.locked(func() { requests = s.requests })
	return requests
}

// Writes returns those of the last client's requests that asked for a change.
func (s *Server) Writes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(request string) bool {
		return strings.HasPrefix(request, "GET ") || !strings.Contains(request, "/repos/")
	})
}

// now returns a later time at each call.
func (s *Server) now() time.Time {
	s.clock = s.clock.Add(time.Minute)
	return s.clock
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string, reasons ...any) {
	answer(w, status, map[string]any{"message": message, "errors": reasons})
}

// answerPage answers with the page of a list that was asked for.
func answerPage[Item any](w http.ResponseWriter, r *http.Request, items []Item) {
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	size = min(size, 100)
	page, _ := strconv.Atoi(r.FormValue("page"))
	page = max(page, 1)
	if page*size < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?per_page=%d&page=%d>; rel="next"`, r.Host, r.URL.Path, size, page+1))
	}
	answer(w, http.StatusOK, append([]Item{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
}
