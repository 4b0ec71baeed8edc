package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	gh "github.com/google/go-github/v60/github"
)

const (
	maxTries   = 4
	firstPause = 250 * time.Millisecond
	// limitPause is the wait after a rate limit that names none.
	limitPause = time.Minute
	// maxRetryTime is how much time failed calls and waits may cost a job, all together.
	maxRetryTime = 90 * time.Second
)

// retries repeats calls that may succeed later.
type retries struct {
	timeLeft   time.Duration // what is left of maxRetryTime
	firstPause time.Duration
	unusable   error     // if set, no call is made
	last       *apiError // returned at once when no time is left
}

// An apiError is a failed call, in few words and without the request's address.
type apiError struct {
	status  int // zero if no answer came
	limited bool
	cause   error
}

func (e *apiError) Error() string {
	var response *gh.ErrorResponse
	switch {
	case e.limited:
		return fmt.Sprintf("GitHub's rate limit was reached (%d)", e.status)
	case e.status >= http.StatusBadRequest && errors.As(e.cause, &response):
		text := response.Message
		for _, reason := range response.Errors {
			text += "; " + cmp.Or(reason.Message, strings.TrimSpace(reason.Field+" "+reason.Code))
		}
		return fmt.Sprintf("GitHub answered %d %.400q", e.status, text)
	}
	return "GitHub gave no usable answer: " + e.cause.Error()
}

// Refused reports whether err says that the token may not do what was asked.
func Refused(err error) bool {
	return answered(err, http.StatusForbidden) || answered(err, http.StatusNotFound)
}

// Outage reports whether a call failed for a reason that may be temporary.
func Outage(err error) bool {
	var failed *apiError
	return errors.As(err, &failed) && (failed.limited || failed.status/100 != 4)
}

func answered(err error, status int) bool {
	var failed *apiError
	return errors.As(err, &failed) && !failed.limited && failed.status == status
}

// do makes a call that is safe to repeat.
func (r *retries) do(ctx context.Context, call func() (*gh.Response, error)) (*gh.Response, error) {
	if r.unusable != nil {
		return nil, r.unusable
	} else if r.timeLeft <= 0 {
		return nil, r.last
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = r.firstPause
	var failed *apiError
	response, err := backoff.Retry(ctx, func() (*gh.Response, error) {
		started := time.Now()
		response, err := call()
		if err == nil {
			return response, nil
		}
		if errors.As(err, &failed) { // call made another request, which has been retried already
			return nil, backoff.Permanent(err)
		}
		r.timeLeft -= time.Since(started)
		failed = &apiError{cause: err}
		r.last = failed
		var wait time.Duration
		if response != nil {
			failed.status = response.StatusCode
			wait, failed.limited = limitWait(response.Response, err)
		}
		switch {
		case wait >= r.timeLeft:
			return nil, backoff.Permanent(err)
		case failed.limited:
			return nil, &backoff.RetryAfterError{Duration: wait}
		case !Outage(failed):
			return nil, backoff.Permanent(err)
		}
		return nil, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries),
		backoff.WithNotify(func(_ error, wait time.Duration) { r.timeLeft -= wait }))
	if err != nil {
		return nil, failed
	}
	return response, nil
}

// create makes a call that must not take effect twice. GitHub may have carried out a call that failed,
// so after each failure it asks done whether that is so.
func (r *retries) create(ctx context.Context, call func() (*gh.Response, error), done func() (bool, error)) error {
	_, err := r.do(ctx, func() (*gh.Response, error) {
		response, err := call()
		if err == nil || response != nil && response.StatusCode/100 == 4 {
			return response, err
		}
		time.Sleep(r.firstPause) // what was stored takes a moment to be listed
		if finished, checkErr := done(); finished || checkErr != nil {
			return nil, checkErr
		}
		return response, err
	})
	return err
}

// limitWait reports whether a response is a rate limit, primary or secondary, and how long it lasts.
func limitWait(response *http.Response, err error) (wait time.Duration, limited bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	exhausted := response.Header.Get("X-RateLimit-Remaining") == "0"
	if reset, err := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64); exhausted && err == nil {
		return max(time.Until(time.Unix(reset, 0)), time.Second), true
	}
	var secondary *gh.AbuseRateLimitError
	if exhausted || response.StatusCode == http.StatusTooManyRequests || errors.As(err, &secondary) {
		return limitPause, true
	}
	return 0, false
}
