package diag

import (
	"strings"
	"testing"
)

func TestPosition(t *testing.T) {
	long := strings.Repeat("é€x", 3000)
	f := &File{Text: "a\nb\r\né€c\rd\n" + long + "!\n"}
	for text, want := range map[string][2]int{"a": {1, 1}, "b": {2, 1}, "c": {3, 3}, "d": {4, 1}, "!": {5, 9001}} {
		if line, column := f.Position(int32(strings.Index(f.Text, text))); [2]int{line, column} != want {
			t.Errorf("%q is at %d:%d, want %v", text, line, column, want)
		}
	}
	if got := f.LinesIn(Span{0, int32(len(f.Text))}); got != 5 {
		t.Errorf("%d line ends, want 5", got)
	}
	if got := f.Slice(f.LineSpan(2)) + "|" + f.Slice(f.WholeLine(3)) + "|" + f.Slice(f.LineSpan(6)); got != "b|é€c\r|" {
		t.Errorf("lines 2, 3 and 6 are %q", got)
	}
}

func TestNearest(t *testing.T) {
	names := []string{"A", "Plan", "Planner", "Researcher", "len"}
	for name, want := range map[string]string{
		"Plnaner": "Planner", "planner": "Planner", "Reseacher": "Researcher", "Pain": "", "Palm": "",
		"Paln": "Plan", "lne": "len", "a": "A", "B": "", "Writer": "",
	} {
		if got := Nearest(name, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestThousands(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", -999: "-999", 1000: "1,000", -123456: "-123,456", 1234567: "1,234,567"} {
		if got := Thousands(n); got != want {
			t.Errorf("Thousands(%d) = %q, want %q", n, got, want)
		}
	}
}
