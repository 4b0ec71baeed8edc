package run

// Fatal returns an error with the message of err that also matches ErrFatal.
func Fatal(err error) error { return marked{err, ErrFatal} }

// NotStarted returns an error with the message of err that also matches ErrNotStarted.
func NotStarted(err error) error { return marked{err, ErrNotStarted} }

type marked struct {
	error
	mark error
}

func (m marked) Unwrap() []error { return []error{m.error, m.mark} }
