package syntax

// A token is the kind of one lexical element.
type token uint8

const (
	tEOF     token = iota
	tInvalid       // text that the scanner has already reported
	tBroken        // stands in for the real token from an error until the parser resumes
	tComment       // only in the formatter

	tInt   // 500
	tKilo  // 4k
	tFloat // 0.5

	// A string with interpolations comes in pieces, with the tokens of the expressions between them.
	tString       // "…"
	tStringHead   // "…${
	tStringMiddle // }…${
	tStringTail   // }…"

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tComma
	tColon
	tDot
	tDotDot
	tArrow
	tPipe
	tAssign
	tBang

	// The binary operators, in the order of Op.
	tCoalesce
	tOr
	tAnd
	tEq
	tNe
	tLt
	tLe
	tGt
	tGe
	tPlus
	tMinus
	tStar
	tSlash
	tPercent

	// The rest are words: names, then keywords.
	tName

	// The keywords of types, in the order of TypeKind.
	tStringType
	tIntType
	tFloatType
	tBoolType
	tFilePath
	tFileDiff
	tTestFile
	tIssueRef
	tList
	tOptional
	tMap
	tTokenBounded
	tEnum

	// The keywords of transforms, in the order of TransformKind.
	tSelect
	tDrop
	tFilter
	tCompact
	tTruncate

	// The keywords of clauses, in the order that they are printed.
	tReads
	tTools
	tWrites
	tOnFailure
	tProduces

	tImport
	tContext
	tMemory
	tNode
	tEdge
	tGraph
	tFrom
	tBudget
	tModel
	tStorage
	tWhen
	tElse
	tDone
	tRetry
	tFallback
	tSkip
	tAbort
	tInput
	tOutput
	tMaxTokens
	tTrue
	tFalse
	tParallel
	tForeach
	tAs
	tMaxIterations
	tLet
	tIf
	tThen

	tokenCount
)

var spellings = [tokenCount]string{
	tLParen: "(", tRParen: ")", tLBracket: "[", tRBracket: "]", tLBrace: "{", tRBrace: "}",
	tComma: ",", tColon: ":", tDot: ".", tDotDot: "..", tArrow: "->", tPipe: "|", tAssign: "=", tBang: "!",
	tCoalesce: "??", tOr: "||", tAnd: "&&", tEq: "==", tNe: "!=", tLt: "<", tLe: "<=", tGt: ">", tGe: ">=",
	tPlus: "+", tMinus: "-", tStar: "*", tSlash: "/", tPercent: "%",

	tStringType: "String", tIntType: "Int", tFloatType: "Float", tBoolType: "Bool",
	tFilePath: "FilePath", tFileDiff: "FileDiff", tTestFile: "TestFile", tIssueRef: "IssueRef",
	tList: "List", tOptional: "Optional", tMap: "Map", tTokenBounded: "TokenBounded", tEnum: "enum",
	tSelect: "select", tDrop: "drop", tFilter: "filter", tCompact: "compact", tTruncate: "truncate",
	tReads: "reads", tTools: "tools", tWrites: "writes", tOnFailure: "on_failure", tProduces: "produces",
	tImport: "import", tContext: "context", tMemory: "memory", tNode: "node", tEdge: "edge", tGraph: "graph",
	tFrom: "from", tBudget: "budget", tModel: "model", tStorage: "storage",
	tWhen: "when", tElse: "else", tDone: "done",
	tRetry: "retry", tFallback: "fallback", tSkip: "skip", tAbort: "abort",
	tInput: "input", tOutput: "output", tMaxTokens: "max_tokens", tTrue: "true", tFalse: "false",
	tParallel: "parallel", tForeach: "foreach", tAs: "as", tMaxIterations: "max_iterations",
	tLet: "let", tIf: "if", tThen: "then",
}

func (t token) String() string { return spellings[t] }

func (t token) isWord() bool      { return t >= tName }
func (t token) isNumber() bool    { return tInt <= t && t <= tFloat }
func (t token) isOperator() bool  { return tCoalesce <= t && t <= tPercent }
func (t token) isClause() bool    { return tReads <= t && t <= tProduces }
func (t token) isCloser() bool    { return t == tRParen || t == tRBracket || t == tRBrace }
func (t token) isOpener() bool    { return t == tLParen || t == tLBracket || t == tLBrace }
func (t token) isDeclaring() bool { return tImport <= t && t <= tGraph }

// op returns the binary operator that t spells.
func (t token) op() Op { return Op(t - tCoalesce) }

// closer returns the bracket that closes t.
func (t token) closer() token {
	if t == tLt {
		return tGt
	}
	return t + 1
}

// spellingsOf returns the spellings of the tokens from first to last.
func spellingsOf(first, last token) []string { return spellings[first : last+1 : last+1] }
