package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

var (
	link       = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
	makeTarget = regexp.MustCompile("(?:`|    )make ([a-z-]+)")
)

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) []string {
	var names []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := notInSlug.ReplaceAllString(strings.ToLower(match[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	all := pages(t)
	for name, page := range all {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			_, err := os.Stat(inRepository(target))
			if err != nil || anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	all := pages(t)
	for name := range all {
		if strings.HasPrefix(name, "docs/") && !strings.Contains(all["README.md"], "("+name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
}

// TestArchitectureNamesRealFiles keeps the walk through the code true when a file moves.
func TestArchitectureNamesRealFiles(t *testing.T) {
	t.Parallel()
	names := matches("`(\\w+/[\\w/]+\\.go)`", read(t, "docs/architecture.md"))
	if len(names) == 0 {
		t.Fatal("found no file's name")
	}
	for _, name := range names {
		if _, err := os.Stat(inRepository(filepath.Join("internal", name))); err != nil {
			t.Error(err)
		}
	}
}

func TestMakeTargetsExist(t *testing.T) {
	t.Parallel()
	for name, page := range pages(t) {
		for _, match := range makeTarget.FindAllStringSubmatch(page, -1) {
			dryRun := exec.CommandContext(t.Context(), "make", "--dry-run", "-C", testkit.Root(), match[1])
			dryRun.Env = []string{"PATH=" + os.Getenv("PATH")} // without the variables of a make above
			if said, err := dryRun.CombinedOutput(); err != nil {
				t.Errorf("%s: make %s: %v\n%s", name, match[1], err, said)
			}
		}
	}
}

func TestTutorialIsTheExample(t *testing.T) {
	t.Parallel()
	if !strings.Contains(read(t, "docs/tutorial.md"), read(t, "examples/key-rotation/main.tf")) {
		t.Error("the tutorial's main.tf differs from examples/key-rotation, which the README shows")
	}
}

// indentedCommand matches a command that a page gives without its output.
var indentedCommand = regexp.MustCompile(`(?m)^    ((?:[A-Z_]+=\S+ )*steadyplan [^#\n]*)`)

// needsMore matches commands for another platform or the reader's own provider,
// which have tests of their own, and lines that only show a command's form.
var needsMore = regexp.MustCompile(`-platform|provider-cloud|--examples|\[|─`)

const failedApply = `Error: Provider produced inconsistent final plan

When expanding the plan for local_file.copy to include new values learned so far during apply, provider
"registry.terraform.io/hashicorp/local" produced an invalid new value for .content: was cty.StringVal("old"),
but now cty.StringVal("new").`

// TestCommandsRun runs each command in a directory that has what it names.
func TestCommandsRun(t *testing.T) {
	t.Parallel()
	var commands []string
	for _, page := range pages(t) {
		for _, match := range indentedCommand.FindAllStringSubmatch(page, -1) {
			commands = append(commands, strings.TrimSpace(match[1]))
		}
	}
	slices.Sort(commands)
	commands = slices.DeleteFunc(slices.Compact(commands), needsMore.MatchString)
	if len(commands) < 10 {
		t.Fatalf("found only %q", commands)
	}
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			got := shell(workspaceFor(t, command), "echo yes | "+strings.ReplaceAll(command, "/opt/", ""))
			if strings.Contains(command, " probe ") {
				got.Exits(1).Says("time_rotating") // the status of having found something
			} else {
				got.OK()
			}
		})
	}
}

var savedPlan = regexp.MustCompile(` (saved\.\w+)$`)

func workspaceFor(t *testing.T, command string) *testkit.Workspace {
	providers := []string{"hashicorp/time"}
	if strings.Contains(command, "rancher/") {
		providers = []string{"rancher/rancher2", testkit.RKE}
	}
	w := testkit.NewWorkspace(t, testkit.Files{
		"main.tf": testkit.Require(providers...) + `resource "terraform_data" "a" {}`, "apply.log": failedApply,
	})
	w.Init()
	if match := savedPlan.FindStringSubmatch(command); match != nil {
		w.Guarded("plan", "-out="+match[1]).OK()
	}
	putFirstOnPath(w, filepath.Dir(testkit.Steadyplan(t)))
	w.Setenv("TF_INPUT", "1")
	return w
}
