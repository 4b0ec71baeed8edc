package run

// IsLastTry reports whether neither a retry nor a fallback follows if the call fails.
func (c *Call) IsLastTry() bool {
	return c.Attempt > c.Node.Decl.Failure.Retries.Value && c.Node.Fallback == nil
}

// SkipFollows reports whether the step is skipped if the call fails.
func (c *Call) SkipFollows() bool { return c.IsLastTry() && c.Node.Decl.Failure.Skip }
