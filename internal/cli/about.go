package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/launcher"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// version is set by release builds.
var version string

// ownVersion falls back on what "go install" recorded of the commit.
func ownVersion() string {
	recorded := ""
	info, ok := debug.ReadBuildInfo()
	if ok && info.Main.Version != "(devel)" {
		recorded = info.Main.Version
	}
	return cmp.Or(version, recorded, "devel")
}

func newAboutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "about",
		Short: "Show steadyplan's version and the engine in use",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			w, err := workdir(command)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(command.OutOrStdout(), "steadyplan %s (%s)\nengine: %s\n",
				ownVersion(), engine.Platform, report.Inert(describeEngine(w)))
			return err
		},
	}
}

func describeEngine(w engine.Workdir) string {
	e, err := findEngine(w)
	if err != nil {
		return err.Error()
	}
	name := e.Version(launcher.Trying(e, []string{"version"}, userEnv()))
	if name == "" {
		return e.Path + ", which did not give its version"
	}
	return fmt.Sprintf("%s (%s)", name, e.Path)
}
