package config_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// load takes the text of layout.Write, in which a semicolon ends a line.
func load(t *testing.T, options config.Options, text string) *config.Config {
	t.Helper()
	options.Dir = layout.Write(t, layout.Lines(text))
	loaded, err := config.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(config.Resource{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// addresses lists the resources of the type r.
func addresses(c *config.Config) string {
	var all []string
	for _, site := range c.SitesOfType("r") {
		all = append(all, site.Address())
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func TestWhichFilesAreRead(t *testing.T) {
	t.Parallel()
	const text = `-- a.tf --; resource "r" "a_tf" {}
		-- a.tofu --; resource "r" "a_tofu" {}
		-- a.tf.json --;{"resource": {"r": {"a_json": {}}}}
		-- b.tf.json --;{"resource": {"r": {"b_json": {}}}}
		-- b.tofu.json --;{"resource": {"r": {"b_tofu": {}}}}
		-- .hidden.tf --;{;-- #a.tf# --;{;-- a.tf~ --;{;-- dir.tf/main.tf --;{`
	same(t, "terraform", addresses(load(t, config.Options{}, text)), "r.a_json r.a_tf r.b_json")
	same(t, "tofu", addresses(load(t, config.Options{Tofu: true}, text)), "r.a_json r.a_tofu r.b_tofu")
}

func TestInstalledModules(t *testing.T) {
	t.Parallel()
	const text = `module "far" { source = "a/b/c" }
		-- data/modules/modules.json --
		{"Modules": [
			{"Key": "", "Dir": "."},
			{"Key": "far", "Dir": "data/modules/far"},
			{"Key": "far.sub.deep", "Dir": "data/modules/deep"},
			{"Key": "test.tests.a.setup", "Dir": "tests/setup"},
			{"Key": "test.tests.a.setup.m", "Dir": "data/modules/deep"}]}
		-- data/modules/far/main.tf --; module "sub" { source = "./sub" }
		-- data/modules/far/sub/main.tf --; module "deep" { source = "git::x" }
		-- data/modules/deep/main.tf --; variable "in" {}; resource "r" "x" {; a = 1; }
		-- tests/setup/main.tf --; module "m" { source = "git::x" }`
	const deep = "module.far.module.sub.module.deep.r.x"
	loaded := load(t, config.Options{DataDir: "data"}, text)
	want := config.Resource{
		Address: deep, Type: "r", Provider: "hashicorp/r", Pos: config.Pos{File: "data/modules/deep/main.tf", Line: 2},
	}
	found, _ := loaded.Resource(`module.far["a.b"].module.sub.module.deep.r.x[0]`)
	same(t, "by address", found, want)
	same(t, "by line", loaded.ResourceAt(`data\modules\deep\main.tf`, 3), []config.Resource{want})
	same(t, "outside the block", loaded.ResourceAt("data/modules/deep/main.tf", 1), nil)
	same(t, "without tests", addresses(loaded), deep)
	same(t, "with tests", addresses(load(t, config.Options{DataDir: "data", Tests: true}, text)), deep+" module.m.r.x")
}

func TestFaultInAChildModuleIsNoError(t *testing.T) {
	t.Parallel()
	loaded := load(t, config.Options{}, `resource "r" "x" {}
		module "absent" { source = "a/b/c" }
		module "broken" { source = "./m" }
		module "itself" { source = "./" }
		-- m/main.tf --; resource "`)
	var unreadable []string
	for _, module := range loaded.Unreadable() {
		unreadable = append(unreadable, module.Call.Address())
	}
	same(t, "unreadable", unreadable, []string{"module.broken", "module.itself"})
	absent, _ := loaded.SitesAt("r.x")[0].In.Lookup("module.absent")
	same(t, "not installed", errors.Is(absent.Called().Err, fs.ErrNotExist), true)
}

func TestProviders(t *testing.T) {
	t.Parallel()
	const text = `terraform {; required_providers {
			k = { source = "Example.com/Org/Kube", version = "~> 2.0" }; old = ">= 1"; }; }
		provider "k" {}; provider "k" { alias = "b" }
		provider "many" {; alias = "each"; for_each = var.x; version = "3.0.0"; }
		resource "terraform_data" "x" {}; resource "other_thing" "x" { provider = k.b }; data "local_file" "x" {}
		module "a" { source = "./m" }; module "b" { source = "./m" }
		-- m/main.tf --; provider "kube" {}
		terraform {; required_providers {; kube = { source = "example.com/org/kube", version = "< 3" }; }; }
		-- a.tftest.hcl --; provider "k" {}
		-- checks/b.tftest.hcl --; provider "k" {}; provider "k" { alias = "b" }`
	want := []config.ProviderUse{
		{Source: "example.com/org/kube", Constraints: []string{"~> 2.0", "< 3"}, Configurations: 4},
		{Source: "hashicorp/local", Configurations: 1},
		{Source: "hashicorp/many", Constraints: []string{"3.0.0"}, Configurations: 2, Unbounded: true},
		{Source: "hashicorp/old", Constraints: []string{">= 1"}, Configurations: 1},
	}
	loaded := load(t, config.Options{}, text)
	same(t, "providers", loaded.Providers(), want)
	thing, _ := loaded.Resource("other_thing.x")
	same(t, "a resource's provider", thing.Provider, "example.com/org/kube")
	want[0].Configurations += 2
	same(t, "providers with tests", load(t, config.Options{Tests: true}, text).Providers(), want)
}

func TestSets(t *testing.T) {
	t.Parallel()
	loaded := load(t, config.Options{}, `resource "r" "x" {; count = 1; a = var.a; n = null; m = { k = 1 }
		b {}; b { c = 1 }; dynamic "d" {; for_each = var.d; content { e = 1 }; }; }`)
	resource, _ := loaded.Resource("r.x[0]")
	for path, want := range map[string]bool{
		"a": true, "a.deep": true, `m["k"]`: true, "b": true, "b[1].c": true, "b[*].c": true, "d[4].e": true,
		"z": false, "n": false, "count": false, `m["l"]`: false, "b[0].c": false, "d[0].f": false,
	} {
		same(t, path, resource.Sets(attrpath.MustParse(path)), want)
	}
	missing, found := loaded.Resource("r.y")
	same(t, "a missing resource", found || missing.Sets(nil), false)
}

func TestFiles(t *testing.T) {
	t.Parallel()
	loaded := load(t, config.Options{}, `module "a" { source = "./m" }; module "b" { source = "./m" }
		module "absent" { source = "a/b/c" }
		-- m/x.tf.json --;{};-- m/y.tofu --;-- unused/main.tf --`)
	same(t, "files", loaded.Files(), []string{"main.tf", "m/x.tf.json"})
}

func TestHasLocalExec(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		`resource "r" "x" {; provisioner "local-exec" {}; }`:    true,
		`removed {; from = r.x; provisioner "local-exec" {}; }`: true,
		`resource "r" "x" {; provisioner "remote-exec" {}; }`:   false,
		`module "broken" { source = "./m" };-- m/main.tf --;{`:  true,
	} {
		same(t, text, load(t, config.Options{}, text).HasLocalExec(), want)
	}
}

func TestVariables(t *testing.T) {
	t.Parallel()
	loaded := load(t, config.Options{}, `variable "b" {; ephemeral = true; type = string; }
		variable "a" { type = any }
		variable "c" {; ephemeral = false; default = null; }
		-- more.tf.json --;{"variable": {"d": {"type": "list(string)"}}}
		-- override.tf --; variable "a" {; ephemeral = true; default = 1; }`)
	same(t, "variables", loaded.Variables(), []config.InputVariable{
		{Name: "b", Ephemeral: true},
		{Name: "a", Ephemeral: true},
		{Name: "c"},
		{Name: "d"},
	})
}

func TestAnEditShows(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file, content string
		unchanged     bool
	}{
		"the same again":   {"m/main.tf", "locals {}\n", true},
		"another kind":     {"notes.txt", "x", true},
		"a new file":       {"draft.tf", "", false},
		"a module's file":  {"m/main.tf", "locals { a = plantimestamp() }\n", false},
		"a file that goes": {"m/main.tf", "gone", false},
	} {
		dir := layout.Write(t, "module \"m\" { source = \"./m\" }\n-- m/main.tf --\nlocals {}\n")
		loaded, err := config.Load(config.Options{Dir: dir})
		if err == nil && c.content == "gone" {
			err = os.Remove(filepath.Join(dir, c.file))
		} else if err == nil {
			err = os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		same(t, name, loaded.Unchanged(), c.unchanged)
		same(t, name+": mentions", loaded.Mentions("plantimestamp"), name == "a module's file")
	}
}

func TestErrorsNameThePlaceAndQuoteNothing(t *testing.T) {
	t.Parallel()
	for place, text := range map[string]string{
		"main.tf:3":   "locals {\n hunter2 = 1\n hunter2 = 2\n}\n",
		"x.tf.json:2": "-- x.tf.json --\n{\n\"a\": hunter2}",
	} {
		_, err := config.Load(config.Options{Dir: layout.Write(t, text)})
		if err == nil || !strings.HasPrefix(err.Error(), place+": ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got error %v, want one at %s", err, place)
		}
	}
	if _, err := config.Load(config.Options{Dir: filepath.Join(t.TempDir(), "missing")}); err == nil {
		t.Error("a missing directory gave no error")
	}
}
