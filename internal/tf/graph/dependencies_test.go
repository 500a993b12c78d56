package graph_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
)

func TestDependencies(t *testing.T) {
	g := load(t, config.Options{}, hcl(`resource "t" "a" {}
		locals { a = t.a.id }
		data "t" "d" { name = local.a }
		resource "t" "reader" { count = data.t.d.n }
		resource "t" "after" { depends_on = [t.reader] }
		provider "k" {}
		provider "k" {; alias = "made"; host = t.a.host; }
		resource "k_thing" "plain" {}
		resource "k_thing" "aliased" { provider = k.made }
		module "m" {; source = "./m"; count = t.a.n; }
		-- m/main.tf --
		resource "t" "inner" {}`))
	for address, want := range map[string]string{
		"t.a":                 "",
		"t.reader[0]":         "data.t.d t.a",
		"t.after":             "data.t.d t.a t.reader",
		"k_thing.plain":       "",
		"k_thing.aliased":     "t.a",
		"module.m[1].t.inner": "t.a",
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(g.Dependencies(address))), " "); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
