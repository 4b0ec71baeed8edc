package dryrun

// A tenth of the real limits is reached in a tenth of the time.
func init() { maxWork, maxSearch = maxWork/10, maxSearch/10 }
