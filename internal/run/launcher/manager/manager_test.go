//go:build unix

package manager

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// The managers themselves are asked in test/e2e.

func TestOnlyAManagersOwnShimIsRecognised(t *testing.T) {
	root := t.TempDir()
	const asdfCall = `exec asdf exec "terraform" "$@"` + "\n"
	for name, content := range map[string]string{
		"bin/mise": "", "bin/asdf": "", "snap": "", "bin/terraform": "#!/bin/sh\n",
		"mise/shims/tofu.cmd": "", "mise/shims/terragrunt": "",
		"asdf/terraform":    "#!/usr/bin/env bash\n# asdf-plugin: terraform 1.5.7\n" + asdfCall,
		"edited/terraform":  "#!/usr/bin/env bash\nexport ACCOUNT=prod\n" + asdfCall,
		"flagged/terraform": "#!/usr/bin/env bash\n" + `exec asdf exec "terraform" "$@" -lock=false`,
		"tofuenv/bin/tofu":  "", "tofuenv/libexec/tofuenv-exec": "",
	} {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o755))
	}
	for name, target := range map[string]string{
		"shims/terraform": "../bin/mise", "twice/terraform": root + "/shims/terraform",
		"snapped/mise": "../snap", "snapped/terraform": "mise",
		"brew/tofu": "../tofuenv/bin/tofu", "loop/terraform": "terraform",
	} {
		must(t, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755))
		must(t, os.Symlink(target, filepath.Join(root, name)))
	}

	for path, want := range map[string]string{
		"shims/terraform": "mise", "twice/terraform": "mise", "snapped/terraform": "mise",
		"mise/shims/tofu.cmd": "mise", "asdf/terraform": "asdf", "brew/tofu": "tofuenv",
		"mise/shims/terragrunt": "", "edited/terraform": "", "flagged/terraform": "",
		"bin/terraform": "", "loop/terraform": "",
	} {
		got := ""
		if m := Of(filepath.Join(root, path), engine.Env{"PATH=" + root + "/bin"}); m != nil {
			got = m.Name()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAShimThatDoesMoreIsNotPassedOver(t *testing.T) {
	file := filepath.Join(t.TempDir(), "asdfrc")
	for settings, want := range map[string]bool{
		"pre_hashicorp_terraform=./check":         true,
		"# pre_terraform_terraform = ./check":     false,
		"pre_asdf_install_terraform = echo hello": false,
		"pre_nodejs_node = ./check":               false,
	} {
		must(t, os.WriteFile(file, []byte("legacy_version_file = yes\n"+settings), 0o600))
		if err := (asdf{tool: "terraform"}).Obstacle(engine.Env{"ASDF_CONFIG_FILE=" + file}); (err != nil) != want {
			t.Errorf("%s: got %v", settings, err)
		}
	}
	if (tenv{}).Obstacle(engine.Env{"GITHUB_ACTIONS=true"}) == nil || (tenv{}).Obstacle(nil) != nil {
		t.Error("tenv is needed in GitHub Actions, and only there")
	}
}

func TestAWitnessKeepsEveryByte(t *testing.T) {
	want := []string{"A=two\nlines, and a comma", "B=\xff", "C="}
	if got, err := decode(encode(want)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
