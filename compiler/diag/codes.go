package diag

// A Code names a kind of diagnostic. Users write codes in configuration, so none is ever renamed.
type Code string

// Codes of the scanner and the parser.
const (
	ParseInvalidToken    Code = "PARSE_INVALID_TOKEN"
	ParseUnexpectedToken Code = "PARSE_UNEXPECTED_TOKEN"
	ParseMissingField    Code = "PARSE_MISSING_FIELD"
	InputLimit           Code = "INPUT_LIMIT"
	SyntaxDocUnattached  Code = "SYNTAX_DOC_UNATTACHED"
	SyntaxNonportable    Code = "SYNTAX_NONPORTABLE"
)

// Codes of the import graph.
const (
	ImportInvalidPath   Code = "IMPORT_INVALID_PATH"
	ImportNotFound      Code = "IMPORT_NOT_FOUND"
	ImportNameNotFound  Code = "IMPORT_NAME_NOT_FOUND"
	ImportCircular      Code = "IMPORT_CIRCULAR"
	ImportParseError    Code = "IMPORT_PARSE_ERROR"
	ImportDuplicateName Code = "IMPORT_DUPLICATE_NAME"
)

// Codes of name resolution.
const (
	ScopeDuplicateName     Code = "SCOPE_DUPLICATE_NAME"
	ScopeUndefinedRef      Code = "SCOPE_UNDEFINED_REF"
	ScopeFieldNotFound     Code = "SCOPE_FIELD_NOT_FOUND"
	ScopeInvalidWrites     Code = "SCOPE_INVALID_WRITES"
	ScopeMaxTokensInvalid  Code = "SCOPE_MAX_TOKENS_INVALID"
	ScopeInvalidFallback   Code = "SCOPE_INVALID_FALLBACK"
	ScopeFallbackCycle     Code = "SCOPE_FALLBACK_CYCLE"
	ScopeParallelWrites    Code = "SCOPE_PARALLEL_WRITES"
	ScopeBindingCollision  Code = "SCOPE_BINDING_COLLISION"
	ScopeVarCollision      Code = "SCOPE_VAR_COLLISION"
	ScopeVarOrder          Code = "SCOPE_VAR_ORDER"
	ScopeUnknownFunction   Code = "SCOPE_UNKNOWN_FUNCTION"
	ScopeGraphRecursion    Code = "SCOPE_GRAPH_RECURSION"
	ScopeGraphParamMissing Code = "SCOPE_GRAPH_PARAM_MISSING"
	ScopeGraphParamType    Code = "SCOPE_GRAPH_PARAM_TYPE"
	GraphMultiple          Code = "GRAPH_MULTIPLE"
	GraphMissing           Code = "GRAPH_MISSING"
)

// Codes of type checking.
const (
	TypeFuncArity           Code = "TYPE_FUNC_ARITY"
	TypeFieldNotFound       Code = "TYPE_FIELD_NOT_FOUND"
	TypeConditionMismatch   Code = "TYPE_CONDITION_MISMATCH"
	TypeVarCondition        Code = "TYPE_VAR_CONDITION"
	TypeExprMismatch        Code = "TYPE_EXPR_MISMATCH"
	TypeConditionalMismatch Code = "TYPE_CONDITIONAL_MISMATCH"
	TypeSchemaMismatch      Code = "TYPE_SCHEMA_MISMATCH"
)

// Codes of the estimator.
const (
	BudgetExceeded     Code = "BUDGET_EXCEEDED"
	BudgetNodeExceeded Code = "BUDGET_NODE_EXCEEDED"
	BudgetChainCycle   Code = "BUDGET_CHAIN_CYCLE"
	BudgetChainDepth   Code = "BUDGET_CHAIN_DEPTH"
)
