package rewrite_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/graft-lang/graft-action/compiler/diag"
	"github.com/graft-lang/graft-action/compiler/load"
	"github.com/graft-lang/graft-action/lint/internal/rewrite"
)

func TestApplySkipsWholeFixesThatOverlap(t *testing.T) {
	edit := func(start, end int32, text string) diag.Edit {
		return diag.Edit{Span: diag.Span{Start: start, End: end}, Text: text}
	}
	got, made := rewrite.Apply("0123456789", [][]diag.Edit{
		{edit(4, 5, "a"), edit(5, 5, "b")},
		{edit(0, 1, "overlaps"), edit(3, 6, "")},
		{edit(5, 5, "touches")},
		{edit(1, 2, ""), edit(10, 10, "c")},
	})
	if got != "023ab56789c" || made != 2 {
		t.Errorf("got %q after %d fixes", got, made)
	}
}

func TestSave(t *testing.T) {
	for name, test := range map[string]struct {
		before, after string
		refused       bool
	}{
		"UTF-8":          {before: "é\r\n", after: "é\r\nü"},
		"UTF-8, marked":  {before: "\xef\xbb\xbfa\xe9", after: "\xef\xbb\xbfa\xe9ü"},
		"Latin-1":        {before: "caf\xe9", after: "caf\xe9ü"},
		"UTF-16LE":       {before: "\xff\xfea\x00", after: "\xff\xfea\x00\xfc\x00"},
		"UTF-16BE":       {before: "\xfe\xff\x00a", after: "\xfe\xff\x00a\x00\xfc"},
		"lone surrogate": {before: "\xff\xfe\x00\xd8a\x00", after: "\xff\xfe\x00\xd8a\x00", refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			above := t.TempDir()
			root, path := filepath.Join(above, "root"), filepath.Join(above, "a.gft")
			if err := os.Mkdir(root, 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(test.before), 0o700); err != nil {
				t.Fatal(err)
			}
			file, err := load.ReadText(load.Disk(root), "../a.gft")
			if err != nil {
				t.Fatal(err)
			}
			if err := rewrite.Save(root, file.Name, file.Text, file.Text+"ü"); (err != nil) != test.refused {
				t.Errorf("saving gave %v", err)
			}
			if got, _ := os.ReadFile(path); string(got) != test.after {
				t.Errorf("got %q, want %q", got, test.after)
			}
			if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode() != 0o700 {
				t.Errorf("the mode is lost: %v, %v", info, err)
			}
		})
	}
}
