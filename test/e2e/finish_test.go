//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// rewrittenFile stops at copy, because writer changes the file that it reads.
// The writer's further commands come from %s.
const rewrittenFile = `
resource "terraform_data" "writer" {
  provisioner "local-exec" { command = "printf new-secret >note.txt; %s" }
}
resource "terraform_data" "copy" {
  depends_on = [terraform_data.writer]
  input      = file("note.txt")
}
`

func rewritingFiles(command, more string) testkit.Files {
	return testkit.Files{
		"main.tf":   fmt.Sprintf(rewrittenFile, command) + more,
		"note.txt":  "old-secret",
		"other.txt": "1",
	}
}

// finishEngine lets tests take turns with the engines, except in the full matrix.
func finishEngine(t *testing.T, turn int, test func(*testing.T, testkit.Engine)) {
	t.Parallel()
	if engines := toolbox.SelectedEngines(); fullCaseMatrix() {
		testkit.EachEngine(t, test)
	} else {
		test(t, testkit.NamedEngine(t, engines[turn%len(engines)]))
	}
}

func hasEphemeralVariables(e testkit.Engine) bool { return e.Name != "terraform-1.5" }

// stateOf returns the attributes of the objects in a state file, by resource name.
func stateOf(t *testing.T, w *testkit.Workspace, file string) (objects map[string]string) {
	var state struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes json.RawMessage }
		}
	}
	if err := json.Unmarshal([]byte(w.Read(file)), &state); err != nil {
		t.Fatal(err)
	}
	objects = map[string]string{}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			objects[r.Name] += string(instance.Attributes)
		}
	}
	return objects
}

// checkRefused makes sure that no new plan was applied, and that the last is saved.
func checkRefused(t *testing.T, w *testkit.Workspace, result testkit.Result, reason string) {
	t.Helper()
	result.Exits(1).Says("not finished").Says(reason)
	if _, rest, _ := strings.Cut(
		result.Stdout,
		"Saved the plan",
	); strings.Contains(result.Stdout, "Apply complete") ||
		rest != "" {
		t.Errorf("want a plan without hints and no further apply, but %v", result)
	}
	if _, applied := stateOf(t, w, "terraform.tfstate")["copy"]; applied {
		t.Errorf("the rest was applied: %v", result)
	}
	finish := w.Report().Finish
	if info, err := os.Stat(finish.Plan); err != nil || info.Mode().Perm() != 0o600 || finish.Rounds != 0 {
		t.Errorf("want a private plan and no round, got %+v, %v, %v", finish, info, err)
	}
}

func TestFinishRefuses(t *testing.T) {
	t.Parallel()
	// Each file is read behind copy, so that the first apply never gets to it.
	for turn, c := range []struct{ name, command, config, reason string }{
		{"a new address", "touch new.flag", `resource "terraform_data" "x" {
			  for_each   = fileset(".", "*.flag")
			  depends_on = [terraform_data.copy]
			}`, `terraform_data.x["new.flag"] would be created, and has no change in the approved plan`},
		{"an unapproved replacement", "printf 2 >other.txt", `resource "terraform_data" "old" {
			  input            = "changed"
			  triggers_replace = file("other.txt")
			  depends_on       = [terraform_data.copy]
			}`, "terraform_data.old would be replaced, but was approved to be updated"},
		{"an unrelated value", "printf 2 >other.txt", `resource "terraform_data" "x" {
			  input      = file("other.txt")
			  depends_on = [terraform_data.copy]
			}`, "terraform_data.x.input differs from the approved value"},
		{"a second replacement", "", `resource "terraform_data" "old" { triggers_replace = timestamp() }`,
			"terraform_data.old was replaced already, and would now be replaced again"},
	} {
		t.Run(c.name, func(t *testing.T) {
			finishEngine(t, turn, func(t *testing.T, engine testkit.Engine) {
				w := testkit.NewWorkspaceOn(
					t,
					engine,
					testkit.Files{"main.tf": `resource "terraform_data" "old" { triggers_replace = "1" }`},
				)
				if strings.Contains(c.config, `"old"`) {
					w.Plain("apply", "-auto-approve").OK()
				}
				for name, content := range rewritingFiles(c.command, c.config) {
					w.Write(name, content)
				}
				delete(w.Env, "TF_IN_AUTOMATION")
				checkRefused(t, w, w.Guarded("apply", "-finish", "-auto-approve"), c.reason)
			})
		})
	}
}

func TestFinishRefusesAnEditedConfiguration(t *testing.T) {
	finishEngine(t, 1, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", ""))
		w.Guarded("plan", "-out=p").OK()
		// No plan shows a provisioner, so only the files can tell.
		w.Write(
			"main.tf",
			strings.Replace(
				w.Read("main.tf"),
				"  input ",
				"provisioner \"local-exec\" { command = \"touch ran\" }\ninput",
				1,
			),
		)
		checkRefused(
			t,
			w,
			w.Guarded("apply", "-finish", "p"),
			"the configuration was edited after the approved plan was made (main.tf)",
		)

		// The command that it prints applies the saved plan.
		w.Guarded(strings.Fields(w.Report().Finish.Apply)[1:]...).OK()
		w.Read("ran")
	})
}

func TestFinishKeepsTheOptionsOfASavedPlan(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		const existing = `
			resource "terraform_data" "early" {}
			resource "terraform_data" "late" {
			  # behind
			}
			resource "terraform_data" "follower" {
			  # behind
			  lifecycle { replace_triggered_by = [terraform_data.early] }
			}`
		w := testkit.NewWorkspaceOn(t, engine, testkit.Files{"main.tf": existing})
		w.Plain("apply", "-auto-approve").OK()
		before := stateOf(t, w, "terraform.tfstate")
		// Creating first keeps both halves of these replacements behind the fault.
		config := strings.NewReplacer(
			"# behind\n\t\t\t}",
			"input = var.v\ndepends_on = [terraform_data.copy]\nlifecycle { create_before_destroy = true }\n}",
			"# behind",
			"depends_on = [terraform_data.copy]",
			"lifecycle { replace_triggered_by = [terraform_data.early] }",
			"lifecycle {\ncreate_before_destroy = true\nreplace_triggered_by = [terraform_data.early]\n}",
		).Replace(existing) + "\nvariable \"v\" { type = map(number) }\nresource \"terraform_data\" \"untargeted\" {}\n"
		for name, content := range rewritingFiles("echo v={} >terraform.tfvars", config) {
			w.Write(name, content)
		}
		w.Guarded(
			"plan",
			"-out=p",
			"-var",
			"v={n=12345678901234567890}",
			"-target=terraform_data.late",
			"-target=terraform_data.follower",
			"-replace=terraform_data.early",
			"-replace=terraform_data.late",
		).OK()

		result := w.Guarded(
			"apply",
			"-finish",
			"p",
		).OK().Says(
			"terraform_data.copy.input has another value",
		).Says(
			"finished in 1 more round",
		)
		after := stateOf(t, w, "terraform.tfstate")
		for _, name := range []string{"early", "late", "follower"} {
			if n := strings.Count(result.Stdout, name+": Creation complete"); n != 1 || before[name] == after[name] {
				t.Errorf("%s was replaced %d times: %v", name, n, result)
			}
		}
		if after["untargeted"] != "" || !strings.Contains(after["late"], "12345678901234567890") ||
			!strings.Contains(after["copy"], "new-secret") {
			t.Errorf("wrong state: %v", after)
		}
	})
}

func TestFinishAsASettingWithJSONAndStateFlags(t *testing.T) {
	t.Parallel()
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		files := rewritingFiles("", "")
		files[".steadyplan.hcl"] = "finish = true"
		args := []string{"-state=in.tfstate", "-state-out=out.tfstate", "-auto-approve", "-json"}
		if hasEphemeralVariables(engine) {
			files["token.tf"] = "variable \"token\" {\nephemeral = true\n" +
				"validation {\ncondition = var.token == \"t\"\nerror_message = \"Wrong.\"\n}\n}"
			args = append(args, "-var", "token=t")
		}
		w := testkit.NewWorkspaceOn(t, engine, files)
		result := w.Guarded(append([]string{"apply"}, args...)...).OK()
		for line := range strings.Lines(result.Stdout) {
			if !json.Valid([]byte(line)) {
				t.Errorf("standard output has %q", line)
			}
		}
		r := w.Report()
		if !r.Finish.Finished || r.Findings[0].Culprit != "note.txt" || r.Progress != nil ||
			len(stateOf(t, w, "out.tfstate")) != 2 {
			t.Errorf("got %+v after %v", r, result)
		}
		if text, _ := json.Marshal(r); strings.Contains(result.Stderr+string(text), "-secret") {
			t.Errorf("a value is shown: %s\n%s", result.Stderr, text)
		}
	})
}

func TestFinishSettingLeavesOtherRunsAlone(t *testing.T) {
	finishEngine(t, 0, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", ""))
		w.Write(".steadyplan.hcl", "finish = true")
		w.Guarded("apply", "-finish=false", "-auto-approve").Exits(1)
		w.Guarded("apply", "-destroy", "-auto-approve").OK().Says("1 destroyed")
		w.Write("main.tf", "locals {}")
		w.Guarded("apply").OK().Says("No changes")
	})
}

func TestFinishAsksOnceForApproval(t *testing.T) {
	finishEngine(t, 1, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", "variable \"v\" {}\noutput \"v\" { value = var.v }"))
		delete(w.Env, "TF_INPUT")
		args := []string{"apply", "-finish", "-var", "v=1"}
		w.Guarded(args...).Exits(1).Says("error asking for approval")
		converse(t, w, args, 1, "no\n")
		converse(t, w, args, 1, "\x03")
		if w.Read("note.txt") != "old-secret" {
			t.Fatal("a plan was applied without approval")
		}
		if text := converse(t, w, args, 0, "yes\n"); !strings.Contains(text, "finished in 1 more round") {
			t.Errorf("it did not finish:\n%s", text)
		}
	})
}

func TestFinishSaysThatATypedVariableKeepsItFromGoingOn(t *testing.T) {
	finishEngine(t, 0, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", `variable "v" {}`))
		delete(w.Env, "TF_INPUT")
		converse(t, w, []string{"apply", "-finish"}, 1, "typed\n", "yes\n")
		if finish := w.Report().Finish; finish.Rounds != 0 || !strings.Contains(finish.Reason, "typed at a prompt") {
			t.Errorf("got %+v", finish)
		}
	})
}

func TestFinishKeepsEphemeralVariablesFromTheEnvironmentAndAPipe(t *testing.T) {
	finishEngine(t, 0, func(t *testing.T, engine testkit.Engine) {
		if !hasEphemeralVariables(engine) {
			t.Skip("no ephemeral variables")
		}
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", `
			variable "exported" { ephemeral = true }
			variable "piped" { ephemeral = true }
			resource "terraform_data" "user" {
			  depends_on = [terraform_data.copy]
			  provisioner "local-exec" { command = "printf %s '${var.exported} ${var.piped}' >used.txt" }
			}`))
		delete(w.Env, "TF_INPUT")
		w.Setenv("TF_VAR_exported", `"${t}`)
		cmd := w.Command("bash", "-c", `"$0" apply -finish -var-file=<(echo 'piped = "p"')`, testkit.Steadyplan(t))
		cmd.Stdin = strings.NewReader("yes\n")
		w.Run(cmd).OK().Says("finished in 1 more round")
		if used := w.Read("used.txt"); used != `"${t} p` {
			t.Errorf("the provisioner got %q", used)
		}
	})
}

// converse runs steadyplan at a terminal, and gives one answer to each prompt.
func converse(t *testing.T, w *testkit.Workspace, args []string, status int, answers ...string) string {
	t.Helper()
	cmd := w.Command(testkit.Steadyplan(t), args...)
	terminal, err := pty.StartWithAttrs(
		cmd,
		&pty.Winsize{Rows: 50, Cols: 200},
		&syscall.SysProcAttr{Setsid: true, Setctty: true},
	)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	var output bytes.Buffer
	asked := 0
	for chunk := make([]byte, 4096); err == nil; {
		var n int
		n, err = terminal.Read(chunk)
		output.Write(chunk[:n])
		for ; asked < strings.Count(output.String(), "Enter a value:"); asked++ {
			if asked == len(answers) {
				t.Fatalf("one question too many:\n%s", &output)
			}
			_, _ = io.WriteString(terminal, answers[asked])
		}
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != status || asked != len(answers) {
		t.Fatalf("%v after %d questions:\n%s", cmd.ProcessState, asked, &output)
	}
	return output.String()
}

func TestFinishOffersAStaleReaderOnlyAtATerminal(t *testing.T) {
	finishEngine(t, 0, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, testkit.Files{"main.tf": testkit.Require(testkit.RKE) + `
			variable "name" {}
			resource "rke_cluster" "main" { cluster_name = var.name }
			resource "terraform_data" "reader" { input = rke_cluster.main.client_cert }`})
		w.Setenv("STEADYPLAN_DISABLE", "builtin-rules")
		w.Init()
		w.Plain("apply", "-auto-approve", "-var", "name=1").OK()
		before := stateOf(t, w, "terraform.tfstate")["reader"]
		w.Guarded(
			"apply",
			"-finish",
			"-auto-approve",
			"-var",
			"name=2",
		).Exits(
			1,
		).Says(
			"terraform_data.reader holds a stale value",
		)
		if stateOf(t, w, "terraform.tfstate")["reader"] != before {
			t.Fatal("the reader was updated without approval")
		}
		w.Guarded("apply", w.Report().Finish.Plan).OK()

		delete(w.Env, "TF_INPUT")
		converse(t, w, []string{"apply", "-finish", "-auto-approve", "-var", "name=3"}, 0, "yes\n")
		w.Plain("plan", "-detailed-exitcode", "-var", "name=3").OK()
	})
}

func TestFinishStopsAfterThreeRounds(t *testing.T) {
	finishEngine(t, 1, func(t *testing.T, engine testkit.Engine) {
		// Each link rewrites the file that the next one reads.
		files := testkit.Files{"main.tf": `resource "terraform_data" "link" {}`}
		for i, previous := 0, "link"; i < 5; i, previous = i+1, fmt.Sprint("link", i) {
			files[fmt.Sprint(i, ".txt")] = "old"
			files["main.tf"] += fmt.Sprintf(`
				resource "terraform_data" "link%d" {
				  input      = file("%[1]d.txt")
				  depends_on = [terraform_data.%s]
				  provisioner "local-exec" { command = "printf new >%d.txt" }
				}`, i, previous, i+1)
		}
		w := testkit.NewWorkspaceOn(t, engine, files)
		w.Guarded("apply", "-finish", "-auto-approve").Exits(1).Says("still inconsistent after 3 rounds")
		if r := w.Report(); r.Finish.Rounds != 3 || len(r.Progress.Applied) != 5 || len(r.Progress.NotApplied) != 1 ||
			r.Finish.Plan == "" {
			t.Errorf("got %+v and %+v", r.Finish, r.Progress)
		}
	})
}

func TestFinishStopsAtAnotherError(t *testing.T) {
	finishEngine(t, 0, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, rewritingFiles("", `resource "terraform_data" "broken" {
			  provisioner "local-exec" { command = "exit 1" }
			}`))
		result := w.Guarded("apply", "-finish", "-auto-approve").Exits(1)
		if strings.Contains(result.Text(), "planning again") || stateOf(t, w, "terraform.tfstate")["copy"] != "" {
			t.Errorf("it went on: %v", result)
		}
	})
}

func TestFinishWithAnEncryptedPlan(t *testing.T) {
	t.Parallel()
	if !fullCaseMatrix() {
		t.Skip("deriving keys is slow; runs with STEADYPLAN_TEST_MATRIX=full")
	}
	files := rewritingFiles("", `variable "passphrase" {}
		terraform {
		  encryption {
		    key_provider "pbkdf2" "k" {
		      passphrase = var.passphrase
		      iterations = 200000
		    }
		    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
		    plan { method = method.aes_gcm.m }
		  }
		}`)
	const passphrase = "-var=passphrase=correct-horse-battery-staple"
	for _, edited := range []bool{false, true} {
		w := testkit.NewWorkspaceOn(t, testkit.NamedEngine(t, "tofu"), files)
		w.Guarded("plan", "-out=p", passphrase).OK()
		if !edited {
			w.Guarded("apply", "-finish", "-concise", passphrase, "p").OK().Says("finished in 1 more round")
			continue
		}
		info, err := os.Stat(w.Path("p"))
		if err == nil {
			later := info.ModTime().AddDate(0, 0, 1)
			err = os.Chtimes(filepath.Join(w.Dir, "main.tf"), later, later)
		}
		if err != nil {
			t.Fatal(err)
		}
		checkRefused(t, w, w.Guarded("apply", "-finish", passphrase, "p"), "the configuration was edited")
	}
}
