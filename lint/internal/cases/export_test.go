package cases

// MaxWork lets tests lower the limit.
var MaxWork = &maxWork
