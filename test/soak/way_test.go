package soak

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
)

// way is how a step is carried out, by the plain engine and by steadyplan alike.
// The zero value is apply -auto-approve -json, on a local state, undisturbed.
type way struct {
	Backend backendKind `json:",omitempty"`
	// Saved is plan -out and then apply of that file.
	Saved bool `json:",omitempty"`
	// Human is the output for people, in place of -json. Prompt also leaves out -auto-approve.
	Human  bool `json:",omitempty"`
	Prompt bool `json:",omitempty"`
	// ViaArgs gives the planted secrets as -var in TF_CLI_ARGS too, and not only as TF_VAR.
	ViaArgs bool `json:",omitempty"`

	Intrusion intrusion `json:",omitempty"`
	// Moment is when that arrives, as a percentage of the provider calls that the run can be expected to make.
	Moment int `json:",omitempty"`
}

// backendKind is where the state is kept. The zero value is the local default workspace.
type backendKind string

const (
	// remote is the http backend, which counts the locks.
	remote backendKind = "http"
	// workspaces is the local backend, in a workspace beside another.
	workspaces backendKind = "workspaces"
)

// intrusion is something that a second shell does while a run is under way.
type intrusion string

const (
	// secondRun is a plan in the same directory. It comes again at the prompt.
	secondRun intrusion = "second-run"
	// edit changes the configuration's literals, and adds a resource.
	edit intrusion = "edit"
	// workspaceSwitch selects the other workspace.
	workspaceSwitch intrusion = "workspace-switch"
)

// ways are what batches take turns over. Their number is prime, so that each meets every engine. Between a saved
// plan and its apply the plain engine is open to intrusions too, so those ways have none.
var ways = []way{
	{Backend: remote, Human: true, Prompt: true, Intrusion: secondRun},
	{Backend: workspaces, Saved: true},
	{Backend: remote, Human: true, Intrusion: edit},
	{Backend: workspaces, Intrusion: workspaceSwitch},
	{Backend: remote, Human: true, Saved: true, ViaArgs: true},
	{Backend: workspaces, Human: true, Prompt: true, Intrusion: secondRun, ViaArgs: true},
	{Backend: remote, ViaArgs: true},
}

// at returns the way for one step of the batch that starts with seed. Only the update has a saved plan every
// time, since that takes twice the commands.
func (how way) at(step scenario.Step, seed int) way {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(step[0])))
	how.Saved = how.Saved && (step == scenario.Update || random.IntN(2) == 0)
	if how.Intrusion != "" {
		how.Moment = min(random.IntN(100), random.IntN(100)) // the plan's moments matter most
	}
	return how
}

func (how way) undisturbed() way {
	how.Intrusion, how.Moment = "", 0
	return how
}

// firstCommand returns the arguments of the command that plans.
func (how way) firstCommand(step scenario.Step) []string {
	var args []string
	switch {
	case how.Saved && step == scenario.Destroy:
		args = []string{"plan", "-destroy", "-out=" + savedPlan}
	case how.Saved:
		args = []string{"plan", "-out=" + savedPlan}
	case step == scenario.Destroy:
		args = []string{"destroy"}
	default:
		args = []string{"apply"}
	}
	if !how.Saved && !how.Prompt {
		args = append(args, "-auto-approve")
	}
	return append(args, how.format()...)
}

func (how way) format() []string {
	if how.Human {
		return nil
	}
	return []string{"-json"}
}

func (how way) String() string {
	text := strings.Join(how.firstCommand(scenario.Update)[1:], " ")
	if how.Prompt {
		text = "at the prompt"
	}
	if how.Backend != "" {
		text += ", " + string(how.Backend)
	}
	if how.Intrusion != "" {
		text += fmt.Sprintf(", %s at %d%%", how.Intrusion, how.Moment)
	}
	return text
}
