package contract_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/contract"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func TestProposedNew(t *testing.T) {
	for _, c := range []struct{ name, prior, config, want string }{
		{"nothing", `null`, `null`, `null`},
		{"a create leaves computed null", `null`, `name="a"`, `name="a"`},
		{"computed comes from prior", `id="1", zone="z", name="a"`, ``, `id="1", zone="z"`},
		{"configured outranks prior", `zone="z"`, `zone=https`, `zone=https`},
		{"a computed object stays", `object={id="1"}`, ``, `object={id="1"}`},
		{"an object once configured goes", `object={id="1", name="a"}`, ``, ``},
		{"single and group recurse", `block={id="1"}, group={id="2"}`, `block={}`, `block={id="1"}, group={id="2"}`},
		{"a removed block goes", `block={id="1"}`, ``, ``},
		{"unknown blocks stay unknown", `blocks=[{id="1"}]`, `blocks=unknown`, `blocks=unknown`},
		{"an unknown object stays unknown", `object={id="1"}`, `object=unknown`, `object=unknown`},
		{
			"lists pair by index",
			`blocks=[{id="1", name="a"}]`, `blocks=[{name="b"}, {name="a"}]`, `blocks=[{id="1", name="b"}, {name="a"}]`,
		},
		{"maps pair by key", `block_map={j={id="1"}}`, `block_map={j={}, k={}}`, `block_map={j={id="1"}, k={}}`},
		{
			"sets pair by arguments",
			`block_set=[{id="1", name="a"}]`, `block_set=[{name="a"}, {name="b"}]`,
			`block_set=[{id="1", name="a"}, {name="b"}]`,
		},
		{
			"an unknown argument has no partner",
			`block_set=[{id="1", name="a"}]`, `block_set=[{name=unknown}]`, `block_set=[{name=unknown}]`,
		},
		{"a computed set prevents pairing", `block_set=[{id="1", ids=["2"]}]`, `block_set=[{}]`, `block_set=[{}]`},
		{"a create starts from no blocks", `null`, `group={}`, `group={}`},
		{"a read-only object always stays", `status={name="a"}`, ``, `status={name="a"}`},
		{"computed at depth stays", `deep={inner={id="1"}}`, ``, `deep={inner={id="1"}}`},
		{"configured at depth goes", `deep={inner={name="a"}}`, ``, ``},
		{"a computed list stays", `deep_list=[{id="1"}]`, ``, `deep_list=[{id="1"}]`},
		{"a list once configured goes", `deep_list=[{}, {items=[{name="a"}]}]`, ``, ``},
		{
			"a prior element pairs once",
			`deep_set=[{id="1"}]`, `deep_set=[{zone="a"}, {}]`, `deep_set=[{zone="a"}, {id="1"}]`,
		},
		{"a removed argument prevents pairing", `block_set=[{id="1", name="a"}]`, `block_set=[{}]`, `block_set=[{}]`},
		{
			"a changed setting prevents pairing",
			`deep_set=[{id="1", zone="a"}]`, `deep_set=[{zone="b"}]`, `deep_set=[{zone="b"}]`,
		},
		{
			"sets pair through an object",
			`deep_set=[{id="1", inner={id="2"}}]`, `deep_set=[{inner={}}]`, `deep_set=[{id="1", inner={id="2"}}]`,
		},
		{
			"a changed object prevents pairing",
			`deep_set=[{id="1", inner={name="a"}}]`, `deep_set=[{inner={name="b"}}]`, `deep_set=[{inner={name="b"}}]`,
		},
		{
			"sets pair through a list",
			`deep_set=[{id="1", items=[{id="2"}]}]`, `deep_set=[{items=[{}]}]`, `deep_set=[{id="1", items=[{id="2"}]}]`,
		},
		{
			"a shorter list prevents pairing",
			`deep_set=[{id="1", items=[{}]}]`, `deep_set=[{items=[]}]`, `deep_set=[{items=[]}]`,
		},
		{
			"unknown pairs with unknown",
			`deep_set=[{id="1", items=[unknown]}]`, `deep_set=[{items=unknown}]`, `deep_set=[{id="1", items=unknown}]`,
		},
		{
			"an unknown element is opened",
			`objects=[{}]`, `objects=[unknown, unknown]`, `objects=[{name=unknown, id=unknown, ids=unknown}, unknown]`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, want := contract.ProposedNew(fixture, parse(t, c.prior), parse(t, c.config)), parse(t, c.want)
			if !got.RawEquals(want) {
				t.Errorf("got %s\nwant %s", show(got), show(want))
			}
		})
	}
}

func TestPlanValid(t *testing.T) {
	for _, c := range []struct {
		name, prior, config, planned, path string
		kind                               contract.Kind
	}{
		{"as configured", `null`, `name="a"`, `name="a"`, "", ""},
		{"refinements do not count", `null`, `name=https`, `name=unknown`, "", ""},
		{"prior for an unknown", `name="a"`, `name=unknown`, `name="a"`, "", ""},
		{"computed is free", `null`, ``, `id=unknown, zone="z"`, "", ""},
		{"set blocks go unchecked", `null`, `block_set=[{name="a"}]`, `block_set=[]`, "", ""},
		{"write-only is dropped", `null`, `password="p"`, ``, "", ""},
		{"absent", `null`, ``, `null`, "", contract.PlannedAbsent},
		{"present", `null`, ``, `block={}`, "block", contract.PlannedPresent},
		{"invented", `name="a"`, ``, `name="a"`, "name", contract.NotComputed},
		{"rewritten", `null`, `zone="a"`, `zone="A"`, "zone", contract.NotConfigured},
		{"configured made unknown", `null`, `name="a"`, `name=unknown`, "name", contract.NotConfigured},
		{"unknown made known", `null`, `group={name=unknown}`, `group={name=""}`, "group.name", contract.NotConfigured},
		{"write-only kept", `null`, `password="p"`, `password="p"`, "password", contract.WriteOnlyPlanned},
		{
			"write-only kept as unknown",
			`null`, `logins=[{password=unknown}]`, `logins=[{password=unknown}]`, "logins[0].password",
			contract.WriteOnlyPlanned,
		},
		{
			"write-only in an unknown element",
			`null`, `accounts=[unknown]`, `accounts=[unknown]`, "accounts[0].password", contract.WriteOnlyPlanned,
		},
		{"write-only in unknown blocks", `null`, `logins=[unknown]`, `logins=[unknown]`, "", ""},
		{"object made unknown", `null`, `object={}`, `object=unknown`, "object", contract.UnknownConfigured},
		{"object dropped from a list", `null`, `objects=[{}]`, `objects=[]`, "objects", contract.CountDisagrees},
		{
			"object dropped from a set",
			`null`, `object_set=[{}]`, `object_set=[]`, "object_set", contract.CountDisagrees,
		},
		{
			"object rewritten in a map",
			`null`, `object_map={k={name="a"}}`, `object_map={k={name="b"}}`, "object_map.k.name",
			contract.NotConfigured,
		},
		{"unknown blocks made known", `null`, `blocks=unknown`, `blocks=[]`, "blocks", contract.KnownDynamicBlock},
		{"blocks made unknown", `null`, `blocks=[{}]`, `blocks=unknown`, "blocks", contract.UnknownBlock},
		{"one block made unknown", `null`, `block_set=[{}]`, `block_set=[unknown]`, "block_set", contract.UnknownBlock},
		{"null for no blocks", `null`, ``, `blocks=null`, "blocks", contract.NullBlocks},
		{"block added", `null`, ``, `block_map={k={}}`, "block_map", contract.CountDisagrees},
		{"dynamic-typed block added", `null`, ``, `loose_map={k={}}`, "loose_map", contract.KeyOnlyInPlan},
		{"neither prior nor configured", `name="a"`, `name="b"`, `name="c"`, "name", contract.NotConfigured},
		{"dropped, as in prior", `null`, `name="a"`, ``, "name", contract.NotConfigured},
		{"read-only is free even if set", `null`, `id="1"`, `id="2"`, "", ""},
		{"object dropped", `null`, `object={}`, ``, "object", contract.PlannedAbsent},
		{"object rewritten", `null`, `object={name="a"}`, `object={name="b"}`, "object.name", contract.NotConfigured},
		{"set elements go unchecked", `null`, `object_set=[{name="a"}]`, `object_set=[{name="b"}]`, "", ""},
		{
			"unknown elements may merge",
			`null`, `object_set=[{name="a"}]`, `object_set=[{name="a"}, {name=unknown}]`, "", "",
		},
		{
			"but not into none",
			`null`, `object_set=[]`, `object_set=[{name="a"}, {name=unknown}]`, "object_set", contract.CountDisagrees,
		},
		{"an unknown set takes any length", `null`, `object_set=unknown`, `object_set=[{}]`, "", ""},
		{"unknown objects made known", `null`, `objects=unknown`, `objects=[]`, "objects", contract.CountDisagrees},
		{
			"one object made unknown",
			`null`, `objects=[{name="a"}]`, `objects=[unknown]`, "objects[0].name", contract.NotConfigured,
		},
		{"an unknown object made known", `null`, `objects=[unknown]`, `objects=[{name=unknown, id="1"}]`, "", ""},
		{"a computed block is filled in", `null`, ``, `filled={name="a"}`, "", ""},
		{
			"a computed block is rewritten",
			`null`, `filled={name="a"}`, `filled={name="b"}`, "filled.name", contract.NotConfigured,
		},
		{"known blocks in a set", `null`, `block_set=[{}]`, `block_set=[{id="1"}]`, "", ""},
		{"known blocks in a list", `null`, `blocks=[{}]`, `blocks=[{id="1"}]`, "", ""},
		{"one listed block made unknown", `null`, `blocks=[{}]`, `blocks=[unknown]`, "blocks", contract.UnknownBlock},
		{
			"write-only in a single block",
			`null`, `login={password="p"}`, `login={password="p"}`, "login.password", contract.WriteOnlyPlanned,
		},
		{"write-only in an unknown block", `null`, `login=unknown`, `login=unknown`, "", ""},
		{"nothing for nothing", ``, `null`, `null`, "", ""},
		{"dynamic-typed block dropped", `null`, `loose_map={k={}}`, ``, "loose_map", contract.KeyOnlyInConfig},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, engine := range []contract.Engine{contract.Terraform, contract.OpenTofu} {
				faults := contract.PlanValid(
					engine,
					fixture,
					parse(t, c.prior),
					parse(t, c.config),
					parse(t, c.planned),
				)
				wantFaults(t, faults, c.path, c.kind)
			}
		})
	}
}

func TestCompatible(t *testing.T) {
	for _, c := range []struct {
		name, planned, actual, path string
		kind                        contract.Kind
	}{
		{"unknown takes anything", `name=unknown, list=unknown, any=unknown`, `list=["a"], any=1`, "", ""},
		{"refinement kept", `name=https`, `name="https://a"`, "", ""},
		{"a set may shrink", `set=["a", unknown]`, `set=["a"]`, "", ""},
		{"unknown blocks take any", `blocks=unknown, block=unknown`, `blocks=[{}, {}]`, "", ""},
		{"list blocks may turn unknown", `blocks=[{}]`, `blocks=unknown`, "", ""},
		{"a renamed block goes unseen", `block_map={j={}}`, `block_map={k={}}`, "", ""},
		{"object appeared", `null`, ``, "", contract.Appeared},
		{"block disappeared", `block={}`, ``, "block", contract.Disappeared},
		{"type changed", `any="1"`, `any=1`, "any", contract.WrongType},
		{"prefix broken", `name=https`, `name="ftp://a"`, "name", contract.BrokenRefinement},
		{"not-null broken", `name=https`, ``, "name", contract.BrokenRefinement},
		{"became null", `name=""`, ``, "name", contract.BecameNull},
		{"null became unknown", ``, `name=unknown`, "name", contract.BecameNonNull},
		{"became unknown", `name="a"`, `name=unknown`, "name", contract.BecameUnknown},
		{"map blocks became unknown", ``, `block_map=unknown`, "block_map", contract.BecameUnknown},
		{"changed in a block", `blocks=[{name=""}]`, `blocks=[{name="a"}]`, "blocks[0].name", contract.ValueChanged},
		{"element vanished", `list=["a", unknown]`, `list=["a"]`, "list", contract.ElementVanished},
		{"key appeared", `map={}`, `map={k="a"}`, "map", contract.ElementAppeared},
		{"set element changed", `set=["a"]`, `set=["b"]`, "set", contract.PlannedUnmatched},
		{"set element unplanned", `set=[https, "https:a"]`, `set=["https:a", "b"]`, "set", contract.ActualUnmatched},
		{"set grew", `set=[unknown]`, `set=["a", "b"]`, "set", contract.SetGrew},
		{"block added", ``, `blocks=[{}]`, "blocks", contract.BlockCountChanged},
		{
			"set of blocks grew",
			`block_set=[{name=unknown}]`, `block_set=[{name="a"}, {name="b"}]`, "block_set", contract.BlockCountChanged,
		},
		{"null blocks go unchecked", `blocks=null, block_map={k={}}`, `blocks=[{}], block_map=null`, "", ""},
		{"a set of blocks may shrink", `block_set=[{name="a"}, {name=unknown}]`, `block_set=[{name="a"}]`, "", ""},
		{
			"a block in a set changed",
			`block_set=[{name="a"}]`, `block_set=[{name="b"}]`, "block_set", contract.PlannedUnmatched,
		},
		{"a null of no type takes any", ``, `any=1`, "", ""},
		{"a part of no type takes any", `any=[unknown]`, `any=[1]`, "", ""},
		{"dynamic-typed block vanished", `loose_map={k={}}`, ``, "loose_map", contract.ElementVanished},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantFaults(t, contract.Compatible(fixture, parse(t, c.planned), parse(t, c.actual)), c.path, c.kind)
		})
	}
}

func TestChooseAction(t *testing.T) {
	name, password, anyType := cty.GetAttrPath("name"), cty.GetAttrPath("password"), cty.GetAttrPath("any")
	inBlock := cty.GetAttrPath("blocks").IndexInt(0).GetAttr("name")
	for _, c := range []struct {
		name, prior, planned string
		replace              cty.Path
		want                 plan.Action
	}{
		{"create ignores the paths", `null`, `name="a"`, name, plan.Create},
		{"delete", ``, `null`, name, plan.Delete},
		{"same", `name="a"`, `name="a"`, name, plan.NoOp},
		{"any unknown is a change", `id="1"`, `id=unknown`, name, plan.Update},
		{"changed at the path", `name="a"`, `name="b"`, name, plan.DeleteThenCreate},
		{"unknown at the path", `name="a"`, `name=unknown`, name, plan.DeleteThenCreate},
		{"unknown above the path", `blocks=[{}]`, `blocks=unknown`, inBlock, plan.DeleteThenCreate},
		{"null in a block that is added", ``, `blocks=[{}]`, inBlock, plan.DeleteThenCreate},
		{"null in a block that goes", `blocks=[{}]`, ``, inBlock, plan.DeleteThenCreate},
		{"a path that neither has", `id="1"`, `id="2"`, inBlock, plan.Update},
		{"a path that ends at blocks", `id="1"`, `id="2"`, cty.GetAttrPath("blocks"), plan.Update},
		{"unknown on both sides", `id=unknown`, `id=unknown`, name, plan.Update},
		{"nulls of different types at the path", `any=true ? null : "a"`, ``, anyType, plan.Update},
		{"values of different types at the path", `any="1"`, `any=1`, anyType, plan.DeleteThenCreate},
		{"write-only", ``, ``, password, plan.DeleteThenCreate},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := contract.ChooseAction(
				fixture,
				parse(t, c.prior),
				parse(t, c.planned),
				[]cty.Path{c.replace},
			); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestNothingForcesTheReplacementOfANewObject(t *testing.T) {
	paths := []cty.Path{cty.GetAttrPath("name")}
	if got := contract.ForcingPaths(fixture, parse(t, `null`), parse(t, `name="a"`), paths); len(got) > 0 {
		t.Errorf("got %#v", got)
	}
}

func TestActionHolds(t *testing.T) {
	actions := []plan.Action{plan.NoOp, plan.Create, plan.Update, plan.DeleteThenCreate}
	for _, first := range actions {
		for _, final := range actions {
			pair := first.String() + " to " + final.String()
			want := first == final || pair == "update to no-op" || pair == "replace to create"
			if contract.ActionHolds(first, final) != want {
				t.Errorf("%s: want %v", pair, want)
			}
		}
	}
}

func TestFaultKeepsMapKeysSecret(t *testing.T) {
	faults := contract.Compatible(fixture, parse(t, `map={hunter2="a"}`), parse(t, `map={hunter2="b"}`))
	if len(faults) != 1 || !strings.HasPrefix(faults[0].String(), "map") ||
		strings.Contains(faults[0].String(), "hunter2") {
		t.Errorf("got %v", faults)
	}
}
