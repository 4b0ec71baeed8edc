package action

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/graft-lang/graft-action/cmd/graft/internal/github"
	"github.com/graft-lang/graft-action/compiler/harness"
	"github.com/graft-lang/graft-action/lint/entrypoint"
	"github.com/graft-lang/graft-action/lint/workspace"
)

func TestEveryFindingIsInTheLogAndCounted(t *testing.T) {
	f := setup(t, project())
	changes := files{}
	for i := range 25 {
		changes[fmt.Sprintf("p%d.gft", i)] = misspelt(fmt.Sprint("P", i))
	}
	o := f.judge(f.openPull(changes), nil).exits(1)
	for name := range changes {
		has(t, o.log, "\n"+name+":4:11: error: ")
	}
	has(t, o.summary, "25 new errors")
	has(t, o.outputs["errors"], "25")
}

func TestAFailureToJudgeIsNeverAPass(t *testing.T) {
	all := project()
	all["broken.yml"] = "budget: {max-increase: lots}\n"
	f := setupSerial(t, all)
	job := f.onPull(f.openPull(nil), "opened").clone()
	refused := func(inputs with, cause string) {
		t.Helper()
		o := job.run(inputs).exits(2)
		has(t, o.problem, cause)
		has(t, only(t, o.commands("::error")), cause)
		has(t, o.outputs["passed"], "false")
	}
	for input, value := range (with{
		"config": "broken.yml", "paths": "reveiw.gft", "working-directory": "nowhere", "fail-on": "always",
		"max-increase": "lots", "max-cost-increase": "lots", "comment": "sometimes", "review": "maybe", "dry-run": "perhaps",
	}) {
		refused(with{input: value}, value)
	}
	refused(with{"GITHUB_EVENT_PATH": filepath.Join(job.workspace, "README.md")}, "payload")
	if err := os.WriteFile(filepath.Join(job.workspace, ".git", "index"), []byte("damaged"), 0o644); err != nil {
		t.Fatal(err)
	}
	refused(nil, "index")
	t.Setenv("PATH", t.TempDir())
	refused(nil, "git")
}

func TestInputsSetTheGates(t *testing.T) {
	f := setup(t, project())
	job := f.onPull(f.openPull(files{"shared.gft": library("2k")}), "opened").clone()
	job.run(with{"max-increase": "10%"}).exits(1)
	job.run(with{"max-increase": "1k"}).exits(0)
	job.run(with{"max-cost-increase": "1%"}).exits(1)
	has(t, job.run(with{"max-increase": "10%", "fail-on": "never"}).exits(0).outputs["passed"], "false")
}

func TestReportFilesAreWrittenEvenWhenTheGateFails(t *testing.T) {
	f := setup(t, under("agents", project()))
	job := f.onPull(f.openPull(files{"agents/review.gft": misspelt("Review")}), "opened").clone()
	elsewhere := filepath.Join(t.TempDir(), "new", "graft.md")
	job.run(with{"working-directory": "agents", "sarif-file": "out/graft.sarif", "json-file": "../graft.json", "markdown-file": elsewhere}).exits(1)
	has(t, read(job.workspace+"/agents/out/graft.sarif"), `"agents/review.gft"`)
	has(t, read(job.workspace+"/graft.json"), `"broken"`)
	has(t, read(elsewhere), "review.gft:4")
}

func TestDryRunsAreOnByDefault(t *testing.T) {
	f := setup(t, project())
	cycle := strings.Replace(pipeline("Review"), "graph ", `node Critic(model: haiku, budget: 2k/100) {
  reads: [Draft]
  produces Verdict { text: String }
}
edge ReviewWriter -> { when text == "again" -> Critic else -> done }
edge Critic -> { when text == "again" -> ReviewWriter else -> done }
graph `, 1)
	p := f.openPull(files{"review.gft": cycle})
	log := f.judge(p, nil).exits(1).log
	has(t, log, "DRY_RUN_FAILED")
	has(t, log, "%0Agraph `Review` takes the path `ReviewWriter -> Critic -> ReviewWriter` when `ReviewWriter.text = \"again\"`")
	has(t, only(t, p.Comments).GetBody(), "DRY_RUN_FAILED")
	has(t, only(t, p.Comments).GetBody(), "`Critic.text = \"again\"`")
	lacks(t, f.judge(p, with{"dry-run": "false"}).log, "DRY_RUN_FAILED")
}

func TestAHarnessThatTheChangeLeavesStaleFailsIt(t *testing.T) {
	f := setup(t, project())
	clone := f.Clone(t.TempDir(), f.Repo.Tip("main"))
	opened, err := workspace.Open(t.Context(), workspace.Options{Dir: clone.Dir})
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	entry, err := entrypoint.Find(t.Context(), opened, "review.gft", "")
	if err != nil {
		t.Fatal(err)
	}
	compiled, _, err := entry.Compile(clone.Dir, harness.DefaultCommand)
	if err == nil {
		err = compiled.Install(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	f.Push(clone, "main")

	p := f.openPull(files{"README.md": "Reworded\n"})
	lacks(t, f.judge(p, nil).exits(0).log, "HARNESS_STALE")
	p.Push(files{"review.gft": strings.Replace(pipeline("Review"), "sonnet", "haiku", 1)})
	has(t, only(t, f.judge(p, nil).exits(1).commands("::error file=.claude/")), "HARNESS_STALE")
	has(t, only(t, p.Comments).GetBody(), "HARNESS_STALE")
}

func TestNoRealAgentIsWithinReach(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	has(t, string(packages), "graft-action/lint\n")
	lacks(t, string(packages), "/claude")
}

func TestTheManifestTheManualAndTheCodeAgree(t *testing.T) {
	var manifest struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	if err := yaml.Unmarshal([]byte(read("../../../../action.yml")), &manifest); err != nil {
		t.Fatal(err)
	}
	f := setup(t, project())
	outputs := f.judge(f.openPull(nil), nil).outputs
	if got, want := slices.Sorted(maps.Keys(outputs)), slices.Sorted(maps.Keys(manifest.Outputs)); !slices.Equal(got, want) {
		t.Errorf("the outputs are %v, and the manifest has %v", got, want)
	}
	manual := read("../../../../docs/action.md")
	for name := range manifest.Outputs {
		has(t, manual, "\n| `"+name+"` |")
	}
	env := with{}
	runner := github.Runner{LookupEnv: lookupIn(env)}
	unset, _ := readInputs(runner)
	for name, input := range manifest.Inputs {
		has(t, manual, "\n| `"+name+"` |")
		variable := "INPUT_" + strings.ToUpper(name)
		env[variable] = "5"
		if given, err := readInputs(runner); err == nil && given == unset {
			t.Errorf("the input %s is not read", name)
		}
		env[variable] = strings.Replace(input.Default, "${{ github.token }}", "", 1)
	}
	if in, _ := readInputs(github.Runner{LookupEnv: lookupIn(with{"INPUT_COMMENT_KEY": "api"})}); in.key != "api" {
		t.Error("an input whose variable has an underscore is not read")
	}
	if defaults, err := readInputs(runner); err != nil || defaults != unset {
		t.Errorf("the manifest's defaults give %+v, %v; no inputs give %+v", defaults, err, unset)
	}
}
