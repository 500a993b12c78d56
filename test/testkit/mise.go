package testkit

import (
	"os"
	"path/filepath"

	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

// UseMise puts the shims of the real mise first on PATH, where steadyplan is to find them. mise stays off
// the network. It is given one version of a tool, which holds the executable at program.
func (w *Workspace) UseMise(tool, version, program string) {
	w.t.Helper()
	mise := Tool(w.t, toolbox.Mise)
	data := filepath.Join(w.Private, "mise")
	w.Setenv("MISE_DATA_DIR", data)
	w.Setenv("MISE_OFFLINE", "1")
	w.Setenv("MISE_TRUSTED_CONFIG_PATHS", w.Private)

	bin := filepath.Join(w.Private, "linked", version)
	check(w.t, os.MkdirAll(bin, 0o755))
	check(w.t, os.Symlink(program, filepath.Join(bin, filepath.Base(program))))
	w.Run(w.Command(mise, "link", tool+"@"+version, bin)).OK()
	w.Run(w.Command(mise, "reshim")).OK()

	w.Setenv("PATH", filepath.Join(data, "shims")+string(os.PathListSeparator)+w.Env["PATH"])
	delete(w.Env, "STEADYPLAN_ENGINE")
}
