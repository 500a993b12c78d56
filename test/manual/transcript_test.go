package manual

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

var update = flag.Bool("update", false, "rewrite the output that the manual shows")

// A transcript is a code block below a comment that says how to test it:
//
//	<!-- test
//	in DIR            start afresh, in a copy of this directory of the repository
//	before COMMAND    run this first, unseen
//	file NAME         the block is a file to write; without this, "$ " starts each command
//	answer TEXT       what the reader types at a prompt
//	status N          the last command's exit status, if not 0
//	show RE .. RE     the lines of its output to show: from one match to the next
//	show RE           the same, for one line
//	show RE\nRE       the same, for lines that follow each other
//	-->
//
// Without "show", no output is shown. A page's blocks run in order, in one directory.
// A block whose output has a fence of its own is fenced with tildes.
var transcriptBlock = regexp.MustCompile("(?ms)^<!-- test\n(.*?)-->\n(?:```\\w*\n(.*?)^```|~~~\\w*\n(.*?)^~~~)$")

// TestTranscripts runs what the pages show. The output is that of Terraform; on
// OpenTofu, which words things differently, only the exit statuses count.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	for name, page := range pages(t) {
		if !transcriptBlock.MatchString(page) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.EachEngine(t, func(t *testing.T, e testkit.Engine) {
				actual := replay(t, page, e, testkit.Steadyplan(t))
				switch {
				case !isPinnedTerraform(e):
				case *update:
					check(t, os.WriteFile(inRepository(name), []byte(actual), 0o644))
				case actual != page:
					t.Errorf("the page is out of date; rewrite it with -update (-page +actual):\n%s",
						cmp.Diff(page, actual))
				}
			})
		})
	}
}

func isPinnedTerraform(e testkit.Engine) bool {
	return e.Name == "terraform" && strings.HasPrefix(e.Path, inRepository(".tools"))
}

// reader is someone who follows one page.
type reader struct {
	t          *testing.T
	engine     testkit.Engine
	steadyplan string
	// setUp, if set, changes each new directory before the reader begins.
	setUp func(*testkit.Workspace)
	w     *testkit.Workspace
}

// replay follows a page, and returns it with the output as it really was.
func replay(t *testing.T, page string, e testkit.Engine, steadyplan string) string {
	t.Helper()
	return (&reader{t: t, engine: e, steadyplan: steadyplan}).replay(page)
}

func (r *reader) replay(page string) string {
	r.start(nil)
	return transcriptBlock.ReplaceAllStringFunc(page, func(block string) string {
		parts := transcriptBlock.FindStringSubmatch(block)
		directions, content := parts[1], parts[2]+parts[3]
		fence := block[len(block)-len("```"):]
		opening := strings.TrimSuffix(block, content+fence)
		return opening + r.follow(directions, content) + fence
	})
}

// start makes a directory like the reader's own: with prompts, and with only
// "terraform" and "steadyplan" to go by.
func (r *reader) start(files testkit.Files) {
	r.w = testkit.NewWorkspaceOn(r.t, r.engine, files)
	if strings.Contains(files["main.tf"], testkit.RancherAddress) {
		r.w.ServeRancher()
	}
	bin := filepath.Join(r.w.Private, "bin")
	check(r.t, os.Mkdir(bin, 0o755))
	check(r.t, os.Symlink(r.engine.Path, filepath.Join(bin, toolbox.Executable("terraform"))))
	check(r.t, os.Symlink(r.steadyplan, filepath.Join(bin, toolbox.Executable("steadyplan"))))
	putFirstOnPath(r.w, bin)
	for _, name := range []string{"TF_INPUT", "TF_IN_AUTOMATION", "STEADYPLAN_REPORT"} {
		delete(r.w.Env, name)
	}
	if r.setUp != nil {
		r.setUp(r.w)
	}
}

// follow carries out one block, and returns what it should hold.
func (r *reader) follow(directions, content string) string {
	var answer string
	var status int
	var ranges []string
	for line := range strings.Lines(directions) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "in":
			r.start(testkit.ReadFiles(r.t, inRepository(rest)))
		case "before":
			shell(r.w, rest).OK()
		case "file":
			r.w.Write(rest, content)
			return content
		case "answer":
			answer = rest
		case "status":
			status, _ = strconv.Atoi(rest)
		case "show":
			ranges = append(ranges, rest)
		default:
			r.t.Fatalf("%q is no direction", line)
		}
	}
	var typed, script string
	for line := range strings.Lines(content) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			typed, script = typed+line, script+command
		}
	}
	r.w.Setenv("ANSWER", answer)
	output := shell(r.w, "echo \"$ANSWER\" | {\n"+script+"}").Exits(status).Stdout
	if !isPinnedTerraform(r.engine) {
		return content
	}
	// A terminal would have echoed the answer.
	output = strings.ReplaceAll(output, "Enter a value: ", "Enter a value: "+answer+"\n")
	return typed + r.excerpt(r.generalise(output), ranges)
}

var (
	ownVersion = regexp.MustCompile(`(steadyplan:? +)\S+ \(\w+\)`)
	trailing   = regexp.MustCompile(`(?m) +$`)
)

// generalise replaces what differs between machines.
func (r *reader) generalise(output string) string {
	output = strings.NewReplacer(
		r.engine.Path, "/usr/local/bin/terraform",
		r.w.Dir, "/home/you/infra",
		r.w.Env["TF_CLI_CONFIG_FILE"], "/home/you/.terraformrc",
	).Replace(output)
	output = ownVersion.ReplaceAllString(output, "${1}VERSION (linux_amd64)")
	return trailing.ReplaceAllString(output, "")
}

// excerpt returns the ranges of output, with "..." between them. The pattern
// "end" stands for the last line.
func (r *reader) excerpt(output string, ranges []string) string {
	var shown []string
	for _, text := range ranges {
		from, to, isRange := strings.Cut(text, " .. ")
		pattern := "(?m)^.*?(?:" + from + ")"
		switch {
		case to == "end":
			pattern += "(?s:.*)"
		case isRange:
			pattern += "(?s:.*?)(?:" + to + ")"
		}
		lines := regexp.MustCompile(pattern + ".*").FindString(output)
		if lines == "" {
			r.t.Fatalf("nothing matches %q in:\n%s", text, output)
		}
		shown = append(shown, strings.TrimRight(lines, "\n")+"\n")
	}
	return strings.Join(shown, "...\n")
}
