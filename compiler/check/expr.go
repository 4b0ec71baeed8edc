package check

// A knownType is the type of an expression, as far as the language checks it.
type knownType uint8
