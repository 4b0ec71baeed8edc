package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"
)

// hasKeys is the script command `keys FILE`: the JSON on stdout has every key that the JSON in
// FILE has, with a value of the same type.
func hasKeys(ts *testscript.TestScript, _ bool, args []string) {
	read := func(name string) map[string]bool {
		var value any
		ts.Check(json.Unmarshal([]byte(ts.ReadFile(name)), &value))
		keys := map[string]bool{}
		addKeys(keys, "", value)
		return keys
	}
	got := read("stdout")
	missing := slices.DeleteFunc(slices.Sorted(maps.Keys(read(args[0]))), func(key string) bool { return got[key] })
	if len(missing) > 0 {
		ts.Fatalf("missing:\n%s", strings.Join(missing, "\n"))
	}
}

// addKeys adds the path of each part of a value, such as ".graphs[].name", once alone and once with its type.
func addKeys(keys map[string]bool, path string, value any) {
	keys[path] = true
	if value != nil {
		keys[fmt.Sprintf("%s %T", path, value)] = true
	}
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			addKeys(keys, path+"."+key, field)
		}
	case []any:
		for _, item := range value {
			addKeys(keys, path+"[]", item)
		}
	}
}

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(projectRoot, name))
	if err == nil {
		err = yaml.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// The Action's own tests show that each name in its manifest is read or written.
func TestTheFirstReleasesInputsOutputsAndHooksRemain(t *testing.T) {
	var action struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	readYAML(t, "action.yml", &action)
	for name, want := range map[string]string{
		"github-token": "${{ github.token }}", "paths": "", "working-directory": "", "config": "", "base": "",
		"fail-on": "", "max-increase": "", "max-cost-increase": "", "approval-label": "budget-approved", "dry-run": "true",
		"comment": "changes", "comment-key": "", "review": "true", "sarif-file": "", "json-file": "", "markdown-file": "",
	} {
		if input, ok := action.Inputs[name]; !ok || input.Default != want {
			t.Errorf("the input %s is gone, or its default is not %q", name, want)
		}
	}
	for _, name := range []string{"passed", "errors", "warnings", "worst-delta"} {
		if _, ok := action.Outputs[name]; !ok {
			t.Errorf("the output %s is gone", name)
		}
	}

	type hook struct{ ID string }
	var hooks []hook
	readYAML(t, ".pre-commit-hooks.yaml", &hooks)
	for _, id := range []string{"graft-check", "graft-budget", "graft-test", "graft-fmt", "graft-compile"} {
		if !slices.Contains(hooks, hook{id}) {
			t.Errorf("the hook %s is gone", id)
		}
	}
}
