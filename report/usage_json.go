package report

import (
	"encoding/json"
	"io"
	"time"

	"github.com/graft-lang/graft-action/compiler/budget"
	"github.com/graft-lang/graft-action/lint/result"
)

// UsageJSON writes for programs what pipelines have spent. Its keys are a public contract.
func UsageJSON(w io.Writer, usage *result.Usage) error {
	return writeJSON(w, struct {
		Version   int                 `json:"version"`
		Written   bool                `json:"written"`
		Warnings  []string            `json:"warnings"`
		Pipelines []jsonPipelineUsage `json:"pipelines"`
	}{jsonVersion, usage.Written, orEmpty(usage.Notices), mapped(usage.Pipelines, pipelineUsageJSON)})
}

type jsonPipelineUsage struct {
	jsonGraphID
	jsonFigures
	Runs     int              `json:"runs"`
	Failed   int              `json:"failed"`
	Stopped  int              `json:"stopped"`
	First    time.Time        `json:"first"`
	Last     time.Time        `json:"last"`
	Total    budget.Tokens    `json:"total"`
	TotalUSD *json.Number     `json:"total_usd"`
	Mean     *budget.Tokens   `json:"mean"`
	MeanUSD  *json.Number     `json:"mean_usd"`
	Largest  budget.Tokens    `json:"largest"`
	Nodes    []jsonNodeUsage  `json:"nodes"`
	Sizes    []jsonSizeAdvice `json:"sizes"`
}

func pipelineUsageJSON(p *result.PipelineUsage) jsonPipelineUsage {
	out := jsonPipelineUsage{
		jsonGraphID: jsonGraphID{p.File, p.Name, p.Line}, jsonFigures: figuresJSON(&p.Figures),
		Runs: p.Runs, Failed: p.Failed, Stopped: p.Stopped, First: p.First, Last: p.Last,
		Total: rounded(p.Total.Tokens), TotalUSD: dollarsJSON(p.Total.USD), Largest: p.Largest,
		Nodes: make([]jsonNodeUsage, len(p.Nodes)), Sizes: mapped(p.Sizes, sizeAdviceJSON),
	}
	if p.Stopped < p.Runs {
		out.Mean, out.MeanUSD = tokensJSON(rounded(p.Mean.Tokens)), dollarsJSON(p.Mean.USD)
	}
	for i, n := range p.ByNode {
		out.Nodes[i] = jsonNodeUsage{
			nodeJSON(&p.Nodes[i]), n.Calls, n.Failed, orNull(rounded(n.In), n.Calls > 0), orNull(rounded(n.Out), n.Calls > 0),
			rounded(n.Total.Tokens), dollarsJSON(n.Total.USD),
		}
	}
	return out
}

type jsonNodeUsage struct {
	jsonNode
	Recorded int            `json:"recorded_calls"`
	Failed   int            `json:"failed"`
	MeanIn   *budget.Tokens `json:"mean_in"`
	MeanOut  *budget.Tokens `json:"mean_out"`
	Total    budget.Tokens  `json:"total"`
	TotalUSD *json.Number   `json:"total_usd"`
}

type jsonSizeAdvice struct {
	jsonNote
	Declared  budget.Tokens `json:"declared"`
	Needed    budget.Tokens `json:"needed"`
	Suggested budget.Tokens `json:"suggested"`
}

func sizeAdviceJSON(s *result.SizeAdvice) jsonSizeAdvice {
	return jsonSizeAdvice{jsonNote{jsonPlace(s.Place), sizeAdvice(s)}, s.Declared, s.Needed, s.Suggested}
}
