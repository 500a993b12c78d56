//go:build unix

package launcher

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"both/terraform", "both/tofu", "tofu/tofu", "terraform/terraform", "odd/engine"} {
		put(t, root, name, "")
	}
	self, err := os.Executable()
	must(t, err)
	for link, target := range map[string]string{
		"alias/terraform":   self,
		"renamed/terraform": filepath.Join(root, "tofu/tofu"),
	} {
		must(t, os.Mkdir(filepath.Join(root, filepath.Dir(link)), 0o755))
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, os.Chmod(put(t, root, "text/terraform", ""), 0o644))
	t.Chdir(root)
	tofuLock, terraformLock := locking(addr.TofuRegistry+"/a/b"), locking(addr.TerraformRegistry+"/a/b")

	for name, c := range map[string]struct {
		path, wanted, calledAs, lock, skip string
		want                               string
		tofu                               bool
	}{
		"terraform first":     {path: "/both", want: "both/terraform"},
		"whichever there is":  {path: "/tofu", lock: terraformLock, want: "tofu/tofu", tofu: true},
		"the lock file's":     {path: "/both", lock: tofuLock, want: "both/tofu", tofu: true},
		"a lock file of both": {path: "/both", lock: terraformLock + tofuLock, want: "both/tofu", tofu: true},
		"a broken lock file":  {path: "/both", lock: "{", want: "both/terraform"},
		"the alias's": {
			path: "/both", calledAs: "/bin/tofu", lock: terraformLock,
			want: "both/tofu", tofu: true,
		},
		"by name": {
			path: "/both", wanted: "tofu", calledAs: "terraform",
			want: "both/tofu", tofu: true,
		},
		"by relative path":              {wanted: "odd/engine", want: "odd/engine"},
		"unknown, with OpenTofu's lock": {wanted: "odd/engine", lock: tofuLock, want: "odd/engine", tofu: true},
		"a link to the other engine":    {path: "/renamed", want: "renamed/terraform", tofu: true},
		"never ourselves":               {path: "/alias:/terraform", want: "terraform/terraform"},
		"only executables":              {path: "/text:/terraform", want: "terraform/terraform"},
		"no relative directory":         {path: "both:/terraform", want: "terraform/terraform"},
		"past a wrapper": {
			path: "/both:/terraform", skip: "both/terraform",
			want: "terraform/terraform",
		},
		"past a named wrapper": {
			path: "/both", wanted: "odd/engine", skip: "odd/engine",
			want: "both/terraform",
		},
		"what the wrapper calls": {
			path: "/terraform:/both", wanted: "terraform", skip: "terraform/terraform", calledAs: "tofu",
			want: "both/tofu", tofu: true,
		},
	} {
		env := engine.Env{"PATH=" + strings.ReplaceAll(c.path, "/", root+"/"), "STEADYPLAN_ENGINE=" + c.wanted}
		search := Search{Env: env, CalledAs: c.calledAs, Workdir: newWorkdir(t, c.lock)}
		if c.skip != "" {
			search.Skip = []string{filepath.Join(root, c.skip)}
		}
		got, err := FindEngine(search)
		if want := (engine.Engine{Path: filepath.Join(root, c.want), Tofu: c.tofu, Launcher: true}); got != want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestMissingEngineIsExplained(t *testing.T) {
	path := "PATH=" + filepath.Dir(put(t, t.TempDir(), "terraform", ""))
	deep := engine.Env{path}
	for range maxDepth {
		deep = Trying(engine.Engine{Path: "/bin/wrapper", Launcher: true}, nil, deep)
	}
	for want, env := range map[string]engine.Env{
		"install one":                  nil,
		`STEADYPLAN_ENGINE is "tofu"`:  {path, "STEADYPLAN_ENGINE=tofu"},
		"inside itself 10 times, last": deep,
	} {
		_, err := FindEngine(Search{Env: env, Workdir: newWorkdir(t, "")})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnnestedUndoesReattached(t *testing.T) {
	bin := filepath.Dir(put(t, t.TempDir(), "tofu", ""))
	for _, own := range []string{"", `{"own":{}}`} {
		shims := filepath.Join(t.TempDir(), "shims")
		env := Reattached(engine.Env{"PATH=" + bin}.With("TF_REATTACH_PROVIDERS", own), "ours", shims)
		same(t, "the engine's providers", env.Get("TF_REATTACH_PROVIDERS"), "ours")
		same(t, "tofu", engine.LookPath(engine.Tofu, env), []string{shims + "/tofu", bin + "/tofu"})
		same(t, "an engine that is not installed", engine.LookPath(engine.Terraform, env), nil)

		back, nested := Unnested(env.With("PATH", "/first:"+env.Get("PATH")))
		same(t, "nested", nested, true)
		same(t, "a child's environment", back, engine.Env{"PATH=/first:" + bin}.With("TF_REATTACH_PROVIDERS", own))
		back, _ = Unnested(env.With("TF_REATTACH_PROVIDERS", "the child's"))
		same(t, "a child's own providers", back.Get("TF_REATTACH_PROVIDERS"), "the child's")
	}
	_, nested := Unnested(engine.Env{"PATH=" + bin})
	same(t, "nested outside a run", nested, false)
}

// Outside Linux, the links are all that keeps a provisioner's engine off our sockets.
func TestEveryRunOfASessionHasTheLinks(t *testing.T) {
	bin := filepath.Dir(put(t, t.TempDir(), "tofu", ""))
	shims := filepath.Join(t.TempDir(), "shims")
	for range 2 {
		env := Reattached(engine.Env{"PATH=" + bin}, "ours", shims)
		same(t, "tofu", engine.LookPath(engine.Tofu, env), []string{shims + "/tofu", bin + "/tofu"})
	}
}

func TestACopyServesWhereNoLinkCanBeMade(t *testing.T) {
	dir := t.TempDir()
	must(t, copyProgram(put(t, dir, "steadyplan", "the program"), dir+"/tofu"))
	content, err := os.ReadFile(dir + "/tofu")
	must(t, err)
	same(t, "content", string(content), "the program")
	same(t, "executables", engine.LookPath(engine.Tofu, engine.Env{"PATH=" + dir}), []string{dir + "/tofu"})
}

func TestCallbackIsToldFromANestedRun(t *testing.T) {
	script, binary := engine.Engine{Path: "/bin/wrapper", Launcher: true}, engine.Engine{Path: "/bin/terraform"}
	const line = "apply -var password=hunter2"
	for _, c := range []struct {
		engine        engine.Engine
		line, dataDir string
		callback      bool
	}{
		{binary, line, "", false},
		{binary, "apply", "", false},
		{script, line + " -no-color", "", true},
		{script, "init", "", false},
		{script, "-chdir=inner " + line, "", false},
		{script, line + " -state=inner", "", false},
		{script, line, "inner", false},
	} {
		env := Trying(c.engine, strings.Fields(line), nil)
		if tried := Tried(strings.Fields(c.line), env.With("TF_DATA_DIR", c.dataDir)); (len(tried) == 1) != c.callback {
			t.Errorf("%+v: tried %v", c, tried)
		}
		if strings.Contains(strings.Join(env, " "), "hunter2") {
			t.Errorf("an argument is in the environment: %v", env)
		}
	}
	env := Trying(script, nil, nil)
	t.Chdir(t.TempDir())
	same(t, "in another directory", Tried(nil, env), nil)
}
