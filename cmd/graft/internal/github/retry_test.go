package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gh "github.com/google/go-github/v60/github"
)

// The clock in these tests is synctest's, so no time passes.
func TestRetriesWaitAsAskedAndThenGiveUp(t *testing.T) {
	const secondary = `{"documentation_url": "https://docs.example/#secondary-rate-limits"}`
	for _, c := range []struct {
		status       int
		header, body string
		resetIn      time.Duration
		want         []int // the second of each try
		refused      bool
	}{
		{status: 403, header: "Retry-After: 5", body: secondary, want: []int{0, 5, 10, 15}},
		{status: 429, header: "Retry-After: 40", want: []int{0, 40, 80}},
		{status: 403, header: "X-RateLimit-Remaining: 0", resetIn: 50 * time.Second, want: []int{0, 50}},
		{status: 429, header: "X-RateLimit-Remaining: 0", resetIn: time.Hour, want: []int{0}},
		{status: 403, header: "X-RateLimit-Remaining: 9", resetIn: time.Hour, body: secondary, want: []int{0, 60}},
		{status: 429, want: []int{0, 60}},
		{status: 502, want: []int{0, 0, 0, 0}},
		{status: 422, want: []int{0}},
		{status: 403, want: []int{0}, refused: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var tries []int
			start := time.Now()
			r := retries{timeLeft: maxRetryTime, firstPause: time.Millisecond}
			_, err := r.do(t.Context(), func() (*gh.Response, error) {
				tries = append(tries, int(time.Since(start).Seconds()))
				w := httptest.NewRecorder()
				name, value, _ := strings.Cut(c.header, ": ")
				w.Header().Set(name, value)
				w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Add(c.resetIn).Unix(), 10))
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
				response := w.Result()
				defer response.Body.Close()
				return &gh.Response{Response: response}, gh.CheckResponse(response)
			})
			if err == nil || Refused(err) != c.refused || !slices.Equal(tries, c.want) {
				t.Errorf("%+v: tries at %v, then %v", c, tries, err)
			}
		})
	}
}

func TestAPostIsNotRepeatedIfItsFateIsUnknown(t *testing.T) {
	posts := 0
	r := retries{timeLeft: maxRetryTime}
	err := r.create(t.Context(), func() (*gh.Response, error) {
		posts++
		return nil, errors.New("connection reset")
	}, func() (bool, error) {
		_, err := r.do(t.Context(), func() (*gh.Response, error) { return nil, errors.New("connection refused") })
		return false, err
	})
	if posts != 1 || err == nil {
		t.Errorf("%d posts, then %v", posts, err)
	}
}

func TestASilentServerCannotHoldTheJob(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-r.Context().Done()
	}))
	defer server.Close()
	client := NewClient(&Event{Repository: "acme/pipelines", APIURL: server.URL}, "token")
	client.http.Timeout, client.retries.timeLeft = time.Millisecond, time.Millisecond
	for range 5 {
		if _, err := client.Sticky(t.Context(), 1, ""); err == nil {
			t.Error("no error")
		}
	}
	if requests.Load() > 1 {
		t.Errorf("%d requests", requests.Load())
	}
}
