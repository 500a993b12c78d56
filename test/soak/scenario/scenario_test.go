package scenario

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestASeedAlwaysGivesOneScenario(t *testing.T) {
	if diff := cmp.Diff(Generate(7).Files(Update), Generate(7).Files(Update)); diff != "" {
		t.Error(diff)
	}
}

func TestScenariosParseAndUseEveryFeature(t *testing.T) {
	unused := []string{
		"module.inner", "count =", "for_each =", "alias =", "providers =", "ignore_changes", "prevent_destroy",
		"create_before_destroy", "replace_triggered_by", "keeper =", "triggers_replace", "depends_on", " ? ",
		`data "`, "moved {", "import {", "locals {", `output "s`, "strict_emptied", "strict_recased",
		"precondition {", "postcondition {", `variable "checked" { validation {`, `default = "set" validation {`,
		"when = destroy", "plantimestamp()", `ephemeral "`, "ephemeral = true", "_secret}", `resource "local_file"`,
	}
	for seed := range 200 {
		for _, step := range []Step{Create, Update, Destroy} {
			for name, text := range Generate(seed).Files(step) {
				if _, diags := hclsyntax.ParseConfig([]byte(text), name, hcl.InitialPos); diags.HasErrors() {
					t.Fatalf("%v\n%s", diags, text)
				}
				unaligned := strings.Join(strings.Fields(text), " ")
				unused = slices.DeleteFunc(unused, func(word string) bool { return strings.Contains(unaligned, word) })
			}
		}
	}
	if len(unused) > 0 {
		t.Errorf("no scenario has %q", unused)
	}
}

func TestTerraform15GetsNothingThatItLacks(t *testing.T) {
	for seed := range 200 {
		for name, text := range Generate(seed).ForTerraform15().Files(Update) {
			inRoot := !strings.Contains(name, "/")
			if strings.Contains(text, "ephemeral") || inRoot && strings.Contains(text, "validation") {
				t.Fatalf("%s:\n%s", name, text)
			}
		}
	}
}

func TestShrinkKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	original := Scenario{Seed: 1, Blocks: []Block{
		{ID: 1, Type: "legacy_volatile", Depth: 2, Value: Expr{Changes: true}},
		{ID: 2, Type: "strict_sound", Depth: 1, PreventDestroy: true, Keeper: &Expr{From: 1, ViaLocal: true}},
		{ID: 3, Type: output},
	}}
	hasKeeper := func(s Scenario) bool {
		return slices.ContainsFunc(s.Blocks, func(b Block) bool { return b.Keeper != nil })
	}
	want := []Block{{ID: 2, Type: "strict_sound", Keeper: &Expr{From: 1}}}
	if diff := cmp.Diff(want, original.Shrink(hasKeeper).Blocks); diff != "" {
		t.Errorf("shrunk (-want +got):\n%s", diff)
	}
	if !original.Blocks[1].Keeper.ViaLocal {
		t.Error("shrinking changed the original")
	}
}

func TestDownstreamFollowsArgumentsAndProviders(t *testing.T) {
	s := Scenario{Blocks: []Block{
		{ID: 1},
		{ID: 2, Type: legacyProvider, Value: Expr{From: 1}},
		{ID: 3, Provider: 2},
		{ID: 4, DependsOn: 1},
	}}
	got := slices.Sorted(maps.Keys(s.Downstream(map[int]bool{1: true})))
	if !slices.Equal(got, []int{2, 3}) {
		t.Errorf("downstream of block 1: %v", got)
	}
}
