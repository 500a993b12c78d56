package soak

import (
	"bytes"
	"errors"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// commandTime ends a command that hangs, which then counts as a failure.
const commandTime = 5 * time.Minute

// subject is a scenario with the state that it has reached.
type subject struct {
	scenario.Scenario
	state state
}

// outcome is what a run did to one scenario.
type outcome struct {
	// refused is set if the run failed before it applied anything.
	refused bool
	errors  []string
	// actions holds the planned action of each address that has one.
	actions map[string]string
	// changes holds the plan's values, in an update with a saved plan.
	changes map[string]*tfjson.Change
	calls   []journal.Entry
	// provisioned counts the runs of each provisioner.
	provisioned map[string]int
	state       state

	// The rest is the whole run's.
	report *runReport
	// printed is all the output, and log the same made readable.
	printed, log string
	sightings
	// locks is counted only with the http backend.
	locks int
	// strayed is set if the other workspace's state has changed.
	strayed bool
}

func (o *outcome) failsWith(summary string) bool {
	return slices.ContainsFunc(o.errors, func(text string) bool { return strings.HasPrefix(text, summary) })
}

func (w *workspace) plain(how way, step scenario.Step, subjects []subject) map[int]*outcome {
	return w.run(w.Engine.Path, how, step, subjects)
}

func (w *workspace) guarded(how way, step scenario.Step, subjects []subject) map[int]*outcome {
	return w.run(w.binary, how, step, subjects)
}

// run carries out a step for all the subjects at once. An error in the plan
// stops them all, so it goes again without those that the errors name.
func (w *workspace) run(program string, how way, step scenario.Step, subjects []subject) map[int]*outcome {
	outcomes := map[int]*outcome{}
	for len(subjects) > 0 {
		latest, applied := w.runOnce(program, how, step, subjects)
		maps.Copy(outcomes, latest)
		if applied {
			break
		}
		subjects = slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return latest[s.Seed].refused })
	}
	return outcomes
}

func (w *workspace) runOnce(program string, how way, step scenario.Step, subjects []subject) (map[int]*outcome, bool) {
	w.load(step, subjects)
	watching := w.watch(program, how, subjects)
	seen := w.execute(program, step, watching)
	applied := len(seen.errors) == 0 || seen.applyBegan

	seen.sightings = watching.finish()
	seen.locks = w.remote.Locks()
	seen.strayed = w.backend == workspaces && w.Read(otherStateFile) != otherWorkspaceState
	w.readEffects(seen)

	outcomes := map[int]*outcome{}
	for _, s := range subjects {
		o := seen.partOf(s.Seed)
		o.refused = !applied && len(o.errors) > 0
		outcomes[s.Seed] = o
	}
	return outcomes, applied
}

// readEffects adds what has been done since the subjects were loaded.
func (w *workspace) readEffects(seen *transcript) {
	seen.state = w.readState()
	seen.calls = w.Journal()
	for _, call := range seen.calls {
		for name, value := range call.Values {
			call.Values[name] = withoutTimes(value)
		}
	}
	seen.provisioned = map[string]int{}
	for line := range strings.Lines(w.readIfThere(w.Path(scenario.ProvisionerLog))) {
		seen.provisioned[strings.TrimSpace(line)]++
	}
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// withoutTimes puts one past time for every result of plantimestamp(). Two runs
// can then be compared, and the next step plans a change however soon it comes.
func withoutTimes(text string) string {
	return timestamp.ReplaceAllString(text, "2000-01-01T00:00:00Z")
}

func callOwner(call journal.Entry) scenario.Owner {
	return scenario.OwnerOf(call.Values["name"] + call.Values["prior"] + call.Values["planned"])
}

// execute runs the commands of a step.
func (w *workspace) execute(program string, step scenario.Step, watching *watcher) *transcript {
	how := watching.how
	args := how.firstCommand(step)
	first := w.Command(program, args...)
	if how.ViaArgs {
		first.Env = append(first.Env, "TF_CLI_ARGS_"+args[0]+"="+secretFlags(watching.subjects))
	}
	seen := &transcript{outcome: outcome{actions: map[string]string{}}}
	seen.read(how, w.converse(first, watching))
	seen.report = w.readReport()
	if !how.Saved || len(seen.errors) > 0 {
		return seen
	}
	if step == scenario.Update {
		seen.changes = map[string]*tfjson.Change{}
		for _, change := range w.ShowPlan(savedPlan).ResourceChanges {
			seen.changes[change.Address] = change.Change
		}
	}
	second := w.Command(program, slices.Concat([]string{"apply"}, how.format(), []string{savedPlan})...)
	seen.read(how, w.converse(second, watching))
	seen.report.text += w.readReport().text
	return seen
}

func secretFlags(subjects []subject) string {
	var flags []string
	for _, s := range subjects {
		flags = append(flags, "-var", s.SensitiveVariable()+"="+s.Planted())
	}
	return strings.Join(flags, " ")
}

// result is a command that has ended.
type result struct {
	stdout, stderr string
	status         int
}

// converse runs a command to its end, and says yes to each of its questions.
func (w *workspace) converse(command *exec.Cmd, watching *watcher) result {
	stdin, err := command.StdinPipe()
	w.must(err)
	stdout := &listener{answer: func() {
		watching.onQuestion()
		_, _ = stdin.Write([]byte("yes\n")) // a command that has ended shows in its status
	}}
	var stderr strings.Builder
	command.Stdout, command.Stderr = stdout, &stderr
	w.must(command.Start())
	defer time.AfterFunc(commandTime, func() { _ = command.Process.Kill() }).Stop()
	err = command.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		w.must(err)
	}
	return result{string(stdout.text), stderr.String(), command.ProcessState.ExitCode()}
}

// listener collects a command's output, and calls answer at each prompt.
type listener struct {
	text   []byte
	answer func()
	// answered is the length of the text at the last prompt.
	answered int
}

func (l *listener) Write(p []byte) (int, error) {
	const prompt = "Enter a value:"
	from := max(l.answered, len(l.text)-len(prompt))
	l.text = append(l.text, p...)
	if bytes.Contains(l.text[from:], []byte(prompt)) {
		l.answered = len(l.text)
		l.answer()
	}
	return len(p), nil
}

// partOf returns what concerns one scenario. An error that names none concerns them all.
func (o outcome) partOf(seed int) *outcome {
	o.actions, o.changes = ownedBy(seed, o.actions), ownedBy(seed, o.changes)
	o.provisioned, o.state = ownedBy(seed, o.provisioned), o.state.partOf(seed)
	o.calls = slices.DeleteFunc(slices.Clone(o.calls), func(call journal.Entry) bool {
		return callOwner(call).Seed != seed
	})
	o.errors = slices.DeleteFunc(slices.Clone(o.errors), func(text string) bool {
		named, ok := scenario.SeedOf(text)
		return ok && named != seed
	})
	return &o
}

func ownedBy[V any](seed int, byAddress map[string]V) map[string]V {
	owned := maps.Clone(byAddress)
	maps.DeleteFunc(owned, func(address string, _ V) bool { return scenario.OwnerOf(address).Seed != seed })
	return owned
}
