package config_test

import (
	"testing"

	"github.com/steadyplan/steadyplan/internal/tf/config"
)

func TestProviderBlock(t *testing.T) {
	c := load(t, config.Options{}, `provider "k" {}
		provider "k" { alias = "other" }
		resource "k_thing" "plain" {}
		resource "k_thing" "aliased" { provider = k.other }
		resource "t" "none" {}
		module "inherits" { source = "./m" }
		module "passed" {; source = "./m"; providers = { k = k.other }; }
		module "own" { source = "./own" }
		-- m/main.tf --
		resource "k_thing" "a" {}
		-- own/main.tf --
		provider "k" { host = "h" }
		resource "k_thing" "a" {}`)
	for address, want := range map[string]string{
		"k_thing.plain":             "main.tf:1",
		"k_thing.aliased":           "main.tf:2",
		"t.none":                    "",
		"module.inherits.k_thing.a": "main.tf:1",
		"module.passed.k_thing.a":   "main.tf:2",
		"module.own.k_thing.a":      "own/main.tf:1",
	} {
		got := ""
		if block, found := c.SitesAt(address)[0].ProviderBlock(); found {
			got = block.Pos.String()
		}
		same(t, address, got, want)
	}
}
