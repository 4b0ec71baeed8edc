package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/internal/yamlfile"
)

// UsageFileName is the usage file, which is read at the root if it is there.
const UsageFileName = ".graft-usage.yml"

// Usage holds the entries of a usage file, by PipelineName.
type Usage map[string]*Pipeline

// PipelineName names a graph of a file, as usage files and the records of runs do.
func PipelineName(file, graph string) string { return file + "#" + graph }

// SplitPipelineName is the reverse of PipelineName. The graph is empty if there is no `#`.
func SplitPipelineName(name string) (file, graph string) {
	hash := strings.LastIndexByte(name, '#')
	if hash < 0 {
		return name, ""
	}
	return name[:hash], name[hash+1:]
}

// A Pipeline is an entry of the usage file.
type Pipeline struct {
	Line         int
	RunsPerMonth *float64

	budget.Usage
	MeasuredRuns int64
	Needed       map[string]Needs // by the key of a record.Limit
}

// Needs says how much of a limit runs have needed, the largest sizes first.
type Needs []Need

// A Need says that so many Runs needed Tokens or more.
type Need struct{ Tokens, Runs int64 }

// Above returns the least number of runs that are known to have needed more than a limit.
func (n Needs) Above(limit int64) (runs int64) {
	for _, need := range n {
		if need.Tokens > limit {
			runs = max(runs, need.Runs)
		}
	}
	return runs
}

// ParseUsage reads the decoded text of a usage file. Its error is an *Error, or Errors.
func ParseUsage(text string) (Usage, error) { return readParts(text, splitUsage(text), nil) }

// ParseUsageOf is ParseUsage for a command that needs the entries of only some files. Of a large usage
// file it reads just the parts that can hold those, so it may miss a mistake in another entry.
func ParseUsageOf(text string, files []string) (Usage, error) {
	const fewFiles = 50 // searching the text for more would take longer than reading it
	parts := splitUsage(text)
	if len(parts) == 1 || len(files) > fewFiles {
		return readParts(text, parts, nil)
	}
	usage, err := readParts(text, slices.DeleteFunc(parts, func(p usagePart) bool { return !p.mayName(files) }), nil)
	maps.DeleteFunc(usage, func(name string, _ *Pipeline) bool {
		file, _ := SplitPipelineName(name)
		return !slices.Contains(files, file)
	})
	return usage, err
}

type usageParser struct{ yamlfile.Reader }

// entries reads the top of a usage file.
func (p *usageParser) entries(top yamlfile.Value) Usage {
	usage := Usage{}
	p.Fields(top, yamlfile.Key(pipelinesKey, func(v yamlfile.Value) {
		p.Mapping(v, func(key *yaml.Node, entry yamlfile.Value) {
			name, err := cleanPipelineName(key.Value)
			if first := usage[name]; err == nil && first != nil {
				err = fmt.Errorf("%s is given twice, first on line %d", yamlfile.Quote(name), first.Line)
			}
			p.Check(yamlfile.Value{Node: key, Path: v.Path}, err)
			entry.Path = name
			usage[name] = p.pipeline(entry)
			usage[name].Line = key.Line
		})
	}))
	return usage
}

// cleanPipelineName takes a path as a shell completes it, on any system.
func cleanPipelineName(text string) (string, error) {
	file, graph := SplitPipelineName(text)
	if file, graph = strings.TrimSpace(file), strings.TrimSpace(graph); file == "" || graph == "" {
		return "", fmt.Errorf("%s does not name a pipeline; write its file and its graph, such as \"support/router.gft#Helpdesk\"", yamlfile.Quote(text))
	}
	return PipelineName(strings.TrimPrefix(path.Clean(strings.ReplaceAll(file, `\`, "/")), "/"), graph), nil
}

func (p *usageParser) pipeline(v yamlfile.Value) *Pipeline {
	entry := new(Pipeline)
	if !v.Absent() && v.Kind == yaml.ScalarNode {
		p.Check(v, errors.New("expected keys, such as `{runs-per-month: 40000}`"))
	}
	for i := 2; !v.Absent() && v.Style&yaml.FlowStyle != 0 && i < len(v.Content); i += 2 {
		if _, err := strconv.Atoi(v.Content[i].Value); err == nil { // {runs-per-month: 40,000} has the key 000
			p.Check(v, errors.New("between braces a comma ends a number; write it as 40000 or 40k"))
		}
	}
	p.Fields(v,
		yamlfile.Key(runsKey, func(v yamlfile.Value) { entry.RunsPerMonth = p.given(v, aCount) }),
		yamlfile.Key("measured-runs", func(v yamlfile.Value) { entry.MeasuredRuns = int64(p.number(v, aCount)) }),
		yamlfile.Key("nodes", func(v yamlfile.Value) { entry.Nodes = named(p, v, p.node) }),
		yamlfile.Key("items", func(v yamlfile.Value) { entry.Items = named(p, v, p.lengths) }),
		yamlfile.Key("needed", func(v yamlfile.Value) { entry.Needed = named(p, v, p.needs) }),
	)
	return entry
}

const pipelinesKey, runsKey = "pipelines", "runs-per-month"

// named reads a mapping whose keys are the user's names.
func named[T any](p *usageParser, v yamlfile.Value, read func(yamlfile.Value) T) map[string]T {
	all := map[string]T{}
	p.Mapping(v, func(key *yaml.Node, entry yamlfile.Value) {
		if !entry.Absent() {
			all[key.Value] = read(entry)
		}
	})
	return all
}

func (p *usageParser) node(v yamlfile.Value) (node budget.NodeUsage) {
	number := func(key string, to *float64, kind numberKind) yamlfile.Field {
		return yamlfile.Key(key, func(v yamlfile.Value) { *to = p.number(v, kind) })
	}
	p.Fields(v,
		number("failures", &node.Failures, aShare),
		yamlfile.Key("retry-failures", func(v yamlfile.Value) { node.RetryFailures = p.given(v, aShare) }),
		number("overhead", &node.Overhead, signedTokens),
		yamlfile.Key("reads", func(v yamlfile.Value) {
			node.Reads = named(p, v, func(v yamlfile.Value) float64 { return p.number(v, aRatio) })
		}),
		yamlfile.Key("output", func(v yamlfile.Value) { node.Output = p.given(v, aRatio) }),
		number("tool-input", &node.ToolInput, aCount),
		number("tool-output", &node.ToolOutput, aCount),
		number("cache-writes", &node.CacheWrites, aShare),
		yamlfile.Key("routes", func(v yamlfile.Value) { node.Routes = p.routes(v) }),
	)
	return node
}

func (p *usageParser) routes(v yamlfile.Value) map[string]float64 {
	const rounding = 0.02
	total := 0.0
	shares := named(p, v, func(v yamlfile.Value) float64 {
		share := p.number(v, aShare)
		total += share
		return share
	})
	if total > 1+rounding {
		p.Check(v, fmt.Errorf("the shares add up to %.0f%%", 100*total))
	}
	return shares
}

func (p *usageParser) lengths(v yamlfile.Value) (lengths []float64) {
	for _, item := range p.List(v) {
		lengths = append(lengths, p.number(item, aCount))
	}
	return lengths
}

func (p *usageParser) needs(v yamlfile.Value) (needs Needs) {
	p.Mapping(v, func(key *yaml.Node, runs yamlfile.Value) {
		needs = append(needs, Need{int64(p.number(yamlfile.Value{Node: key, Path: v.Path}, aCount)), int64(p.number(runs, aCount))})
	})
	slices.SortFunc(needs, func(a, b Need) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return needs
}

// A numberKind says which numbers a key takes.
type numberKind struct {
	want        string
	least, most float64
	suffix      string  // optional
	unit        float64 // what the suffix multiplies by
}

var (
	aCount       = numberKind{"a number such as 40000 or 40k", 0, 1e12, "k", 1000}
	signedTokens = numberKind{"a number of tokens, such as 450", -1e12, 1e12, "k", 1000}
	aShare       = numberKind{"a share of at most 100%, such as 25% or 0.25", 0, 1, "%", 0.01}
	aRatio       = numberKind{"a share of the declared size, such as 25% or 0.25", 0, 1e9, "%", 0.01}
)

func (p *usageParser) given(v yamlfile.Value, kind numberKind) *float64 {
	number := p.number(v, kind)
	return &number
}

func (p *usageParser) number(v yamlfile.Value, kind numberKind) (number float64) {
	p.Scalar(v, func(text string) error {
		var ok bool
		if number, ok = kind.parse(text); !ok {
			return notA(kind.want, text, kind.parse)
		}
		return nil
	})
	return number
}

func (k numberKind) parse(text string) (float64, bool) {
	digits, scaled := strings.CutSuffix(text, k.suffix)
	number, err := strconv.ParseFloat(digits, 64)
	if scaled {
		number *= k.unit
	}
	// Where a point separates thousands, 40.000 is forty thousand.
	_, fraction, _ := strings.Cut(text, ".")
	ambiguous := k.suffix == "k" && len(fraction) == 3 && !scaled && text[0] != '0'
	ambiguous = ambiguous || k.suffix == "%" && !scaled && number > 1 // 30 is meant as 30%
	return number, err == nil && k.least <= number && number <= k.most && !ambiguous
}
