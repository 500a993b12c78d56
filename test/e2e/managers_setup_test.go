//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// Each manager is given two versions. The good one is the site's engine, and the bad one only complains.
const (
	goodVersion = "2.0.0"
	badVersion  = "1.0.0"
	badEngine   = "#!/bin/sh\necho the wrong version ran >&2\nexit 9\n"
)

// versionManager is the real mise, or an imitation from testdata/managers.
type versionManager struct {
	name, engine string
	// install puts the manager's shim on PATH.
	install func(s site)
	// file selects a version, if it holds format with that filled in.
	file, format string
	// heedsChdir says that it looks for that file from -chdir upwards, and not from its own directory.
	heedsChdir bool
	// variable is one that the manager sets, with its value.
	variable string
}

var versionManagers = []versionManager{
	{
		name: "mise", engine: "terraform", install: installMise, variable: "ACCOUNT=from mise",
		file: "mise.toml", format: "[tools]\nterraform = %q\n[env]\nACCOUNT = \"from mise\"\n",
	},
	{
		name: "asdf-0.15", engine: "terraform", variable: "ACCOUNT=from the plugin",
		install: func(s site) { installAsdf(s, `exec `+s.Private+`/asdf/bin/asdf exec "terraform" "$@" # a note`) },
		file:    ".tool-versions", format: "terraform %s\n",
	},
	{
		name: "asdf-0.16", engine: "terraform", variable: "ACCOUNT=from the plugin",
		install: func(s site) {
			installAsdf(s, `exec asdf exec "terraform" "$@"`)
			s.putOnPath(filepath.Join(s.Private, "asdf", "bin"))
		},
		file: ".tool-versions", format: "terraform %s\n",
	},
	{
		name: "tfenv", engine: "terraform", variable: "TFENV_VERSION=" + goodVersion,
		install: func(s site) { installTfenv(s, strings.NewReplacer()) },
		file:    ".terraform-version", format: "%s\n", heedsChdir: true,
	},
	{
		name: "tofuenv", engine: "tofu", variable: "TOFUENV_VERSION=" + goodVersion,
		install: func(s site) {
			installTfenv(s, strings.NewReplacer(
				"tfenv", "tofuenv", "TFENV", "TOFUENV", ".terraform-", ".opentofu-", "terraform", "tofu"))
		},
		file: ".opentofu-version", format: "%s\n", heedsChdir: true,
	},
	{
		name: "tenv", engine: "terraform", install: installTenv,
		file: ".terraform-version", format: "%s\n", heedsChdir: true,
	},
}

// pin selects a version for a directory, and those below it.
func (m versionManager) pin(s site, dir, version string) {
	s.t.Helper()
	s.Write(filepath.Join(dir, m.file), fmt.Sprintf(m.format, version))
}

func (s site) putOnPath(dir string) { s.Setenv("PATH", dir+":"+s.Env["PATH"]) }

func (s site) symlink(target, name string) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(name), 0o755))
	s.must(os.Symlink(target, name))
}

// installVersions fills a directory of versions, each of which has its engine in the folder below.
func (s site) installVersions(dir, below string) {
	s.t.Helper()
	s.symlink(s.Engine.Path, filepath.Join(dir, goodVersion, below, s.Engine.Name))
	s.WriteProgram(filepath.Join(dir, badVersion, below, s.Engine.Name), badEngine)
}

func installMise(s site) {
	bad := filepath.Join(s.Private, "bad", "terraform")
	s.WriteProgram(bad, badEngine)
	s.UseMise("terraform", badVersion, bad)
	s.UseMise("terraform", goodVersion, s.Engine.Path)
}

func installAsdf(s site, shimCommand string) {
	root := filepath.Join(s.Private, "asdf")
	s.WriteProgram(root+"/bin/asdf", testkit.ReadFiles(s.t, "testdata/managers")["asdf"])
	s.WriteProgram(root+"/plugins/terraform/bin/exec-env", "export ACCOUNT='from the plugin'\nunset DROPPED\n")
	s.WriteProgram(root+"/shims/terraform", "#!/usr/bin/env bash\n# asdf-plugin: terraform 2.0.0\n"+shimCommand+"\n")
	s.installVersions(root+"/installs/terraform", "bin")
	s.Setenv("ASDF_DATA_DIR", root)
	s.putOnPath(root + "/shims")
}

// installTfenv links the shim into another directory, as Homebrew does.
func installTfenv(s site, rename *strings.Replacer) {
	root := filepath.Join(s.Private, "manager")
	for name, script := range testkit.ReadFiles(s.t, "testdata/managers/tfenv") {
		s.WriteProgram(filepath.Join(root, rename.Replace(name)), rename.Replace(script))
	}
	s.installVersions(root+"/versions", "")
	s.symlink(filepath.Join(root, "bin", s.Engine.Name), filepath.Join(s.Private, "bin", s.Engine.Name))
	s.putOnPath(filepath.Join(s.Private, "bin"))
}

func installTenv(s site) {
	root := filepath.Join(s.Private, "tenv")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", root+"/bin/", "./cmd/terraform")
	build.Dir = "testdata/managers/tenv"
	s.Run(build).OK()
	s.installVersions(root+"/Terraform", "")
	s.Setenv("TENV_ROOT", root)
	s.putOnPath(root + "/bin")
}
