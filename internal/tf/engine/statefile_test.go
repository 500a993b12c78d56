package engine

import (
	"strings"
	"testing"
)

func TestStateFile(t *testing.T) {
	const local = `{"backend": {"type": "local", "config": {"path": "own/state", "workspace_dir": "spaces"}}}`
	for _, c := range []struct{ noted, line, workspace, want string }{
		{"", "plan", "default", "terraform.tfstate"},
		{"", "plan", "prod", "terraform.tfstate.d/prod/terraform.tfstate"},
		{`{"backend": {"type": "local", "config": {"path": null}}}`, "plan", "default", "terraform.tfstate"},
		{local, "plan", "default", "own/state"},
		{local, "plan", "prod", "spaces/prod/terraform.tfstate"},
		{local, "plan -state=named", "prod", "named"},
		{`{"backend": {"type": "consul", "config": {"path": "key"}}}`, "plan", "default", ""},
	} {
		w := newWorkdir(t, "")
		put(t, w.DataDir, "terraform.tfstate", c.noted)
		if c.want != "" {
			c.want = w.Resolve(c.want)
		}
		line := ParseCommandLine(strings.Fields(c.line), Env{}.Get)
		same(t, c.line+" in "+c.workspace+" with "+c.noted, w.StateFile(line, c.workspace), c.want)
	}
}
