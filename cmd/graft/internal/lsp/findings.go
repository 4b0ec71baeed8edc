package lsp

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/lint/config"
	"github.com/graft-lang/graft-action/lint/result"
	"github.com/graft-lang/graft-action/lint/workspace"
	"github.com/graft-lang/graft-action/report"
)

type diagnosticsParams struct {
	URI         string `json:"uri"`
	Version     *int32 `json:"version,omitempty"`
	Diagnostics any    `json:"diagnostics"`
}

func (s *server) publishIfDirty() {
	if s.dirty && !s.shutDown {
		s.dirty = false
		s.protect(s.publish)
	}
}

// poll finds what has changed on disk while the editor said nothing.
func (s *server) poll() {
	if s.shutDown {
		return
	}
	s.polling = true
	defer func() { s.polling = false }()
	s.relocate()
	s.publish()
}

// publish analyzes every open document, the one edited last first, and sends the findings that differ.
func (s *server) publish() {
	views, mistakes := map[string]*view{}, map[string]config.Errors{}
	for _, doc := range slices.SortedFunc(maps.Values(s.documents), func(a, b *document) int { return b.edited - a.edited }) {
		v := views[doc.root]
		if v == nil || v.open[doc.name] != doc {
			var err error
			if v, err = s.view(s.ctx, doc.location); err != nil {
				s.send(doc, notChecked(err))
				continue
			}
			defer v.Close()
			if s.polling && !v.warmed && v.Repo != nil { // build the index while idle, so that the first search is quick
				v.warmed = true
				v.index.refreshSoon(s)
			}
			if views[doc.root] = v; v.mistakes != nil {
				mistakes[v.uri(v.mistakes[0].File)] = v.mistakes
			}
		}
		findings, err := v.findings(doc.name)
		diagnostics := make([]protocol.Diagnostic, len(findings))
		for i := range findings {
			diagnostics[i] = v.diagnostic(&findings[i])
		}
		if err != nil {
			diagnostics = notChecked(err)
		}
		s.send(doc, diagnostics)
		if doc.hinted != "" && doc.hinted != figuresOf(v.analyzer, doc.name).fingerprint() {
			doc.hinted = ""
			s.refreshHints()
		}
	}
	s.publishConfig(mistakes)
}

// send publishes a document's diagnostics, unless the editor has them already.
func (s *server) send(doc *document, diagnostics []protocol.Diagnostic) {
	encoded, err := json.Marshal(diagnostics)
	if s.logError(err); doc.version != doc.publishedVersion || !bytes.Equal(encoded, doc.published) {
		doc.published, doc.publishedVersion = encoded, doc.version
		s.notify(protocol.ServerTextDocumentPublishDiagnostics, diagnosticsParams{doc.uri, &doc.version, json.RawMessage(encoded)})
	}
}

// publishConfig shows the mistakes in configuration files, by URI, and clears those that are mended.
func (s *server) publishConfig(mistakes map[string]config.Errors) {
	for uri := range s.configShown {
		if mistakes[uri] == nil {
			delete(s.configShown, uri)
			s.show(uri)
		}
	}
	for uri, found := range mistakes {
		if text := found.Error(); s.configShown[uri] != text {
			s.configShown[uri] = text
			var diagnostics []protocol.Diagnostic
			for _, mistake := range found {
				line := uint32(max(mistake.Line, 1))
				at := protocol.Range{Start: protocol.Position{Line: line - 1}, End: protocol.Position{Line: line}}
				diagnostics = append(diagnostics, newDiagnostic(at, diag.Error, mistake.Message))
			}
			s.show(uri, diagnostics...)
			s.warn(found[0].Error() + "; the default configuration applies until that is mended")
		}
	}
}

// show replaces the diagnostics of a file that is not an open document.
func (s *server) show(uri string, diagnostics ...protocol.Diagnostic) {
	s.notify(protocol.ServerTextDocumentPublishDiagnostics, diagnosticsParams{URI: uri, Diagnostics: append([]protocol.Diagnostic{}, diagnostics...)})
}

func (s *server) warn(text string) {
	s.notify(protocol.ServerWindowShowMessage, protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: report.Inert(text)})
}

// notChecked keeps a file that could not be analyzed from looking clean.
func notChecked(err error) []protocol.Diagnostic {
	return []protocol.Diagnostic{newDiagnostic(protocol.Range{}, diag.Error, "the file could not be checked: "+err.Error())}
}

// findings returns what `graft check NAME` finds, or nothing for a file that the configuration leaves out.
func (v *view) findings(name string) ([]result.Finding, error) {
	doc := v.open[name]
	if path.Base(name) == config.FileName || !v.Config.Includes(name) && (doc == nil || !doc.scratch) {
		return nil, nil
	}
	if _, err := v.analyzer.File(name); err != nil { // so that the analyzer keeps it, for advice and hints
		return nil, err
	}
	return v.analyzer.Findings(v.ctx, workspace.Selection{Files: []string{name}})
}

func newDiagnostic(at protocol.Range, severity diag.Severity, message string) protocol.Diagnostic {
	source := "graft"
	level := [...]protocol.DiagnosticSeverity{
		diag.Note: protocol.DiagnosticSeverityInformation, diag.Warning: protocol.DiagnosticSeverityWarning, diag.Error: protocol.DiagnosticSeverityError,
	}[severity]
	return protocol.Diagnostic{Range: at, Severity: &level, Source: &source, Message: message}
}

// diagnostic puts help and advice in the message, since that is all that some clients show.
func (v *view) diagnostic(f *result.Finding) protocol.Diagnostic {
	lines := []string{f.Message}
	if f.Help != "" {
		lines = append(lines, "help: "+f.Help)
	}
	if f.Code == diag.BudgetExceeded {
		lines = append(lines, v.advice(f)...)
	}
	for i := range lines {
		lines[i] = report.Inert(lines[i])
	}
	d := newDiagnostic(v.mapperOf(f.File).rangeAt(f.Place), f.Severity, strings.Join(lines, "\n"))
	d.Code = &protocol.IntegerOrString{Value: string(f.Code)}
	for _, related := range f.Related {
		at := protocol.Location{URI: v.uri(related.File), Range: v.mapperOf(related.File).rangeAt(related.Place)}
		d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{Location: at, Message: report.Inert(related.Message)})
	}
	return d
}

// advice returns the ways to save tokens in the graph that a finding stands in.
func (v *view) advice(f *result.Finding) (lines []string) {
	analyzed, err := v.analyzer.File(f.File)
	if err != nil {
		return nil
	}
	for _, graph := range analyzed.Graphs() {
		if f.Subject == "graph "+graph.Name {
			for _, advice := range graph.Advice {
				lines = append(lines, "to save "+advice.Saving.String()+" tokens: "+advice.Message)
			}
		}
	}
	return lines
}
