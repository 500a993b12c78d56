package run

import (
	"fmt"
	"os"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"golang.org/x/term"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// unsavedPlanNote returns what the engine says below a plan that has changes and was not saved. It cannot
// say so itself, having saved the plan into our memory. Scripts cut the output at this text, so it is an
// interface, and a test holds it against each engine's own.
func unsavedPlanNote(e engine.Engine, line engine.CommandLine, env engine.Env) string {
	if env.Get("TF_IN_AUTOMATION") != "" || line.Bool("json") {
		return ""
	}
	const defaultWidth = 78
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width <= 1 {
		width = defaultWidth
	}
	product, command := "Terraform", engine.Terraform
	if e.Tofu {
		product, command = "OpenTofu", engine.Tofu
	}
	note := fmt.Sprintf("Note: You didn't use the -out option to save this plan, so %s can't guarantee to take "+
		"exactly these actions if you run \"%s apply\" now.", product, command)
	rule := "\n" + strings.Repeat("─", width-1)
	if line.IsColoured() {
		const grey, reset = "\x1b[90m", "\x1b[0m"
		rule = grey + rule + reset
	}
	return rule + "\n\n" + wordwrap.WrapString(note, uint(width-1)) + "\n"
}
