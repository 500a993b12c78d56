package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/run/supervise"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

const overviewHead = `Usage: steadyplan [-chdir=DIR] COMMAND [ARGUMENTS]

steadyplan runs terraform or tofu (the engine), and prevents the error "Provider
produced inconsistent final plan". Use it as you would the engine:

  steadyplan init
  steadyplan plan
  steadyplan apply
  steadyplan apply -stages    apply in stages what cannot be planned in one go
  steadyplan apply -finish    after such an error, go on within the approved plan

Its own commands, whose flags take one dash or two:
`

const overviewTail = `
Environment:
  STEADYPLAN_ENGINE     the engine's name or path
  STEADYPLAN_OFF=1      run the engine and nothing else
  STEADYPLAN_REPORT     a file or directory to write repairs and findings to, as JSON
  STEADYPLAN_MARKDOWN   a file to write them to as Markdown, for a pull request
  STEADYPLAN_DISABLE    repairs, packs or rules to switch off, separated by commas
  STEADYPLAN_CACHE_DIR  where provider schemas are kept

Every other command goes to the engine. Its own help follows.

`

const applyHelp = `steadyplan adds two options to apply:

  -stages    If something cannot be planned until something else exists, apply that
             first, and then the rest. Each stage has its own plan and question.
             "plan -stages" plans the next one. "stages = true" in .steadyplan.hcl
             makes this the default. At a terminal a failed or unfinished apply goes
             on in stages anyway, unless you give -stages=false.

  -finish    If the apply stops with an inconsistent plan, plan again and go on,
             but only with changes that the approved plan showed. "finish = true"
             in .steadyplan.hcl makes this the default, and -finish=false undoes it.

The engine's own help follows.

`

const planHelp = `steadyplan adds one option to plan:

  -stages    If something cannot be planned until something else exists, plan only
             what has to come first, and say what waits for it. Save that with
             -out=FILE, apply the file, and plan again. In STEADYPLAN_REPORT=FILE,
             stages.more tells whether another stage follows. "stages = true" in
             .steadyplan.hcl makes this the default, and -stages=false undoes it.

The engine's own help follows.

`

// commandHelp holds our help for the engine's commands that have flags of ours.
var commandHelp = map[string]string{"apply": applyHelp, "plan": planHelp}

// helpFlags are the words by which the engines are asked for help.
var helpFlags = []string{"-h", "-help", "--help"}

func isHelpFlag(word string) bool { return slices.Contains(helpFlags, word) }

// helpRequest is a command line that asks for help, in any of its spellings:
// nothing at all, "help plan", "-help plan" or "plan -help".
type helpRequest struct {
	// global holds the other words before the command, such as -chdir=DIR.
	global []string
	// topic is the command to describe, such as "state mv". It is empty for the overview.
	topic []string
}

// parseHelp reports whether a command line asks for help that steadyplan has a
// part in. "init -help" does not: all of it is the engine's.
func parseHelp(args []string, env engine.Env) (helpRequest, bool) {
	line := parseTyped(args)
	request := helpRequest{global: slices.DeleteFunc(slices.Clone(line.Global), isHelpFlag)}
	if len(args) == 0 || line.Command == "help" {
		request.topic = slices.DeleteFunc(slices.Clone(line.Positional), isHelpFlag)
		if slices.Equal(request.topic, []string{"help"}) {
			request.topic = nil
		}
		return request, true
	}
	if onlyEngineSpeaks(args, env) {
		return request, false
	}
	if line.Command != "" {
		request.topic = append([]string{line.Command}, line.Positional...)
	}
	if commandHelp[line.Command] != "" {
		return helpRequest{request.global, []string{line.Command}}, slices.ContainsFunc(args, isHelpFlag)
	}
	return request, slices.ContainsFunc(line.Global, isHelpFlag)
}

// onlyEngineSpeaks is true if steadyplan is switched off, or has printed its
// help already and is now called back by a script that stands for the engine.
func onlyEngineSpeaks(args []string, env engine.Env) bool {
	off := settings.IsOff(env.Get)
	return off || len(launcher.Tried(args, env)) > 0
}

// show prints steadyplan's help on the topic, and then the engine's.
func (h helpRequest) show(root *cobra.Command, calledAs string, env engine.Env) (supervise.Status, error) {
	args := slices.Concat(h.global, h.topic, []string{"-help"})
	if isOwn(root, args) {
		return supervise.Status{}, runOwn(root, args)
	}
	ours := overview(root)
	if len(h.topic) > 0 {
		ours = commandHelp[h.topic[0]]
	}
	fmt.Print(ours)
	status, err := runFront(calledAs, args, env)
	if err != nil && ours != "" {
		// Whoever has no engine yet has still been given the help that there is.
		fmt.Printf("It cannot be shown: %s\n", report.Inert(err.Error()))
		return supervise.Status{}, nil
	}
	return status, err
}

// overview lists steadyplan's own commands and variables.
func overview(root *cobra.Command) string {
	const row = "  %-12s%s\n"
	text := overviewHead
	for _, command := range root.Commands() {
		text += fmt.Sprintf(row, command.Name(), command.Short)
	}
	text += fmt.Sprintf(row, "help", `Show this text, or with "help COMMAND" that of any command`)
	return text + overviewTail
}
