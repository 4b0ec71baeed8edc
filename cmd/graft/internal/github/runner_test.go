package github

import (
	"strings"
	"testing"

	"github.com/graft-lang/graft-action/lint/result"
)

func TestAnnotationsAreEscaped(t *testing.T) {
	for want, annotation := range map[string]Annotation{
		"::notice::plain": {Level: Notice, Message: "plain"},
		`::error file=a%2Cb%3A%25%0A\x1b.gft,line=2,endLine=2,col=3,endColumn=5,title=T::100%25%0D%0Aa, b: c`: {
			Error, "T", "100%\r\na, b: c", result.Place{File: "a,b:%\n\x1b.gft", Line: 2, Column: 3, EndLine: 2, EndColumn: 5},
		},
		"::warning file=a.gft,line=2,endLine=4::long": {
			Warning, "", "long", result.Place{File: "a.gft", Line: 2, Column: 3, EndLine: 4, EndColumn: 1},
		},
		"::notice::" + strings.Repeat("é", maxAnnotation): {Level: Notice, Message: strings.Repeat("é", 5000)},
	} {
		var log strings.Builder
		if err := (Runner{Log: &log}).Annotate(annotation); err != nil || log.String() != want+"\n" {
			t.Errorf("got %q, %v; want %q", log.String(), err, want)
		}
	}
}

func TestPrintedTextCannotResumeCommands(t *testing.T) {
	text := "##[error]x\n"
	for range 2 { // the second time, with all that the first one showed
		var log strings.Builder
		if err := (Runner{Log: &log}).Print(text); err != nil {
			t.Fatal(err)
		}
		word, rest, _ := strings.Cut(strings.TrimPrefix(log.String(), "::stop-commands::"), "\n")
		if strings.Contains(text, word) || rest != text+"::"+word+"::\n" {
			t.Errorf("printed %q", log.String())
		}
		text = log.String()
	}
}

func TestAMarkerCountsOnlyOnTheLastLineAndWithItsOwnKey(t *testing.T) {
	ours := marker{"api --> v2"}
	signed := ours.sign("text\n", "state")
	if state, ok := ours.read(strings.ReplaceAll(signed, "\n", "\r\n") + "\r\n"); !ok || state != "state" || strings.Count(signed, "-->") != 1 {
		t.Errorf("read %q, %t from %q", state, ok, signed)
	}
	for _, body := range []string{marker{"api"}.sign(signed, ""), marker{""}.sign("text", ""), signed + "\nreply", "> " + ours.opening() + "-->"} {
		if _, ok := ours.read(body); ok {
			t.Errorf("%q counts as ours", body)
		}
	}
}

func TestAFindingsLineIsNoCommand(t *testing.T) {
	line := FindingLines([]result.Finding{{Place: result.Place{File: " ::error::a\n::b ##[c].gft"}}})
	if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Count(line, "\n") != 1 {
		t.Errorf("logged %q", line)
	}
}
