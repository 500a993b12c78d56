package cli_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// probed runs the probe with --json on SOURCE or SOURCE@VERSION, and expects an exit status.
func probed(t *testing.T, w *testkit.Workspace, status int, source string, flags ...string) probe.Result {
	t.Helper()
	source, version, _ := strings.Cut(source, "@")
	binary := testkit.ProviderPath(t, source, version)
	args := slices.Concat([]string{"probe", "--json", "--source", source}, flags, []string{binary})
	var result probe.Result
	if err := json.Unmarshal([]byte(w.Guarded(args...).Exits(status).Stdout), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

// probeFaults spells each finding as "class type path", without indexes.
func probeFaults(result probe.Result) []string {
	var faults []string
	for _, f := range result.Findings {
		faults = append(faults, fmt.Sprint(f.Class, " ", f.Culprit, " ", scenario.Pattern(attrpath.MustParse(f.Path))))
	}
	return faults
}

func requireConfirmed(t *testing.T, result probe.Result) {
	t.Helper()
	for _, f := range result.Findings {
		if f.Verified == nil || !f.Verified.Confirmed {
			t.Errorf("%s at %s of %s: %+v", f.Class, f.Path, f.Culprit, f.Verified)
		}
	}
}

func TestProbeFindsEachClassAndAppliesNothing(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, nil)
		touched := w.Path("touched")
		w.Write("dummy.hcl", fmt.Sprintf("\ufeffprovider \"sdk\" {\r\n  label = %q\r\n}\r\n", touched))
		result := probed(t, w, 1, testkit.SDK,
			"--resource", "sdk_faulty_*", "--provider-config", "dummy.hcl", "--verify")
		want := []string{
			"provider-crash sdk_faulty_crashing fuse",
			"silently-dropped-change sdk_faulty_dropping wish",
			"changed-action sdk_faulty_replacing disk",
			"inconsistent-final-plan sdk_faulty_derived copy",
			"inconsistent-final-plan sdk_faulty_dropping wish",
			"unrepeatable-plan sdk_faulty_clock stamp",
		}
		if diff := cmp.Diff(want, probeFaults(result)); diff != "" {
			t.Fatal(diff)
		}
		requireConfirmed(t, result)
		for i, repaired := range []bool{false, true, false, true, true} {
			if f := result.Findings[i]; f.Verified.Repaired != repaired || f.Verified.Staged != f.Replaces {
				t.Errorf("%s: %+v", want[i], f.Verified)
			}
		}

		for i, says := range []string{
			"Error: ", "Apply complete", "changed the planned action",
			"invalid new value for .copy", "invalid new value for .wish", "invalid new value for .stamp",
		} {
			files := testkit.ReadFiles(t, result.Findings[i].Reproducer)
			if strings.Contains(files["main.tf"], "other") {
				t.Errorf("not shrunk:\n%s", files["main.tf"])
			}
			reproducer := testkit.NewWorkspaceOn(t, engine, files)
			reproducer.Init()
			reproducer.Plain("apply", "-refresh=false", "-auto-approve").Says(says)
		}
		if _, err := os.Stat(touched); err == nil {
			t.Error("the provider was asked to read or change something")
		}
		for _, name := range []string{"report.json", "junit.xml", "index.html"} {
			if strings.Contains(w.Read("probe-results/"+name), touched) {
				t.Errorf("%s repeats a provider setting", name)
			}
		}
	})
}

func TestProbeReproducesEveryShape(t *testing.T) {
	testkit.EachEngine(t, func(t *testing.T, engine testkit.Engine) {
		w := testkit.NewWorkspaceOn(t, engine, nil)
		result := probed(t, w, 1, testkit.Framework, "--resource", "framework_faulty_*", "--verify")
		want := []string{"silently-dropped-change framework_faulty_overruling tier"}
		for _, shape := range []string{"bagged", "listed", "mapped", "one", "pairs", "ports", "rule", "tags"} {
			want = append(want, "inconsistent-final-plan framework_faulty_counting "+shape+"_known")
		}
		want = append(want, "invalid-plan framework_faulty_overruling tier")
		if diff := cmp.Diff(want, probeFaults(result)); diff != "" {
			t.Error(diff)
		}
		requireConfirmed(t, result)
	})
}

func TestProbeCoversSoundResourcesAndReportsNothing(t *testing.T) {
	t.Parallel()
	for _, source := range []string{testkit.SDK, testkit.Framework} {
		w := testkit.NewWorkspace(t, nil)
		w.Setenv("PROBE_TEST_SECRET", "hunter2")
		w.Setenv("HOME", w.Private)
		result := probed(t, w, 0, source, "--resource", "*_sound_*", "--resource", "*_thing", "--budget", "1000")
		for _, c := range result.Coverage {
			if !c.Create || !c.Update || c.Tried != c.Arguments || c.Gaps != nil {
				t.Errorf("not wholly covered: %+v", c)
			}
		}
	}
}

func TestProbeSurvivesHangsAndRefusesTheNetwork(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	sdk := testkit.ProviderPath(t, testkit.SDK, "")
	w.Guarded("probe", "--resource", "sdk_stuck_*", "--resource", "sdk_thing", "--timeout", "5s", sdk).
		OK().Says("Covered 1 of 3 resource types").Says("did not answer within 5s").Says("HTTP requests were refused")
}

func TestProbeInCI(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, nil)
	flags := []string{"--resource", "sdk_faulty_d*", "--resource", "sdk_faulty_replacing", "--seed", "7"}
	whole := probed(t, w, 1, testkit.SDK, append(flags, "--out", "whole")...)

	var parts []string
	for _, shard := range []string{"1/2", "2/2"} {
		part := probed(t, w, 1, testkit.SDK, append(flags, "--out", shard, "--shard", shard, "--jobs", "3")...)
		parts = append(parts, probeFaults(part)...)
		for _, f := range part.Findings {
			twin := filepath.Join(w.Path("whole"), f.Culprit, filepath.Base(f.Reproducer))
			if diff := cmp.Diff(testkit.ReadFiles(t, twin), testkit.ReadFiles(t, f.Reproducer)); diff != "" {
				t.Errorf("the same seed gave another reproducer: %s", diff)
			}
		}
	}
	slices.Sort(parts)
	if diff := cmp.Diff(slices.Sorted(slices.Values(probeFaults(whole))), parts); diff != "" {
		t.Errorf("the shards differ from the whole: %s", diff)
	}

	probed(t, w, 1, testkit.SDK, append(flags, "--baseline", "1/2/report.json")...)
	var junit struct {
		Suite struct {
			Failures int `xml:"failures,attr"`
			Skipped  int `xml:"skipped,attr"`
		} `xml:"testsuite"`
	}
	err := xml.Unmarshal([]byte(w.Read("probe-results/junit.xml")), &junit)
	if err != nil || junit.Suite.Failures != 2 || junit.Suite.Skipped != 2 {
		t.Errorf("got %+v, %v", junit, err)
	}
	w.Write("known.json", w.Read("1/2/report.json")+w.Read("2/2/report.json"))
	probed(t, w, 0, testkit.SDK, append(flags, "--baseline", "known.json", "--seed", "8")...)
}

func TestProbeRefusesBadInput(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{
		"none.hcl": `locals {}`, "broken.hcl": `provider "sdk" {`, "wrong.hcl": `provider "sdk" { colour = "red" }`,
		"list.json": `[]`, "other/main.tf": `resource "other_thing" "a" {}`,
	})
	sdk := testkit.ProviderPath(t, testkit.SDK, "")
	for says, args := range map[string][]string{
		"takes one provider":           {},
		"unknown flag":                 {"--nonsense", sdk},
		"run init first":               {"steadyplan/sdk"},
		"would not start":              {"list.json"},
		"I/N":                          {"--shard", "3/2", sdk},
		"number of calls":              {"--budget", "-1", sdk},
		"not a provider address":       {"--source", "a b", sdk},
		"matches none":                 {"--resource", "thing", sdk},
		"exactly one block":            {"--provider-config", "none.hcl", sdk},
		"broken.hcl:1":                 {"--provider-config", "broken.hcl", sdk},
		`"colour" is not expected`:     {"--provider-config", "wrong.hcl", sdk},
		"report.json of an earlier":    {"--baseline", "list.json", sdk},
		"directory of configurations":  {"--examples", "absent", sdk},
		"no resource of this provider": {"--examples", "other", sdk},
		"choose another with --out":    {"--out", "list.json", sdk},
		"no resource type could be ":   {"--resource", "sdk_stuck_online", sdk},
	} {
		w.Guarded(append([]string{"probe"}, args...)...).Exits(2).Says(says)
	}
}

func TestProbeFindsTheFaultsOfAnInstalledProvider(t *testing.T) {
	t.Parallel()
	w := testkit.NewWorkspace(t, testkit.Files{"main.tf": testkit.Require("hashicorp/time")})
	w.Init()
	w.Guarded("probe", "--verify", "hashicorp/time").Exits(1).
		Says("rotation_rfc3339").Says("confirmed, repaired by the guard").Says("Mend and reproducer: causes/")
	var result probe.Result
	if err := json.Unmarshal([]byte(w.Read("probe-results/report.json")), &result); err != nil {
		t.Fatal(err)
	}
	requireFaults(t, result,
		"inconsistent-final-plan time_rotating rotation_rfc3339", "invalid-plan time_rotating rotation_rfc3339")
	requireConfirmed(t, result)
}

func requireFaults(t *testing.T, result probe.Result, want ...string) {
	t.Helper()
	found := probeFaults(result)
	for _, fault := range want {
		if !slices.Contains(found, fault) {
			t.Errorf("not found: %s", fault)
		}
	}
}

func dummySettings(name string) string {
	return filepath.Join(testkit.Root(), "examples", "probe", name+".tf")
}

func TestFieldProbeFindsTagsMergedFromAnUnknown(t *testing.T) {
	testkit.Field(t)
	result := probed(t, testkit.NewWorkspace(t, nil), 1, "hashicorp/aws@4.67.0",
		"--provider-config", dummySettings("aws"), "--resource", "aws_vpc", "--verify")
	requireFaults(t, result, "inconsistent-final-plan aws_vpc tags_all")
	requireConfirmed(t, result)
}

func TestFieldProbeFindsTheReportedRancherFaults(t *testing.T) {
	testkit.Field(t)
	result := probed(t, testkit.NewWorkspace(t, nil), 1, "rancher/rancher2",
		"--provider-config", dummySettings("rancher2"), "--verify")
	const cluster = "inconsistent-final-plan rancher2_cluster_v2 rke_config"
	requireFaults(t, result, cluster, cluster+".etcd.s3_config.endpoint",
		cluster+".machine_selector_config.config",
		cluster+".chart_values", cluster+".additional_manifest", cluster+".registries.configs",
		cluster+".machine_pools",
		cluster+".machine_pools.cloud_credential_secret_name", cluster+".machine_pools.machine_config.kind",
		cluster+".machine_pools.machine_labels", cluster+".machine_pools.quantity",
		"silently-dropped-change rancher2_cluster_v2 rke_config.additional_manifest",
		"inconsistent-final-plan rancher2_cluster eks_config_v2.node_groups.launch_template.id",
		"inconsistent-final-plan rancher2_storage_class_v2 mount_options")
	requireConfirmed(t, result)
	if totals := result.Totals(); len(result.Causes) > 25 || 100*totals.Tried < 95*totals.Arguments {
		t.Errorf("got %d causes, and %+v", len(result.Causes), totals)
	}
	for _, f := range result.Findings {
		if !f.Replaces && !f.Verified.Repaired {
			t.Errorf("the guard does not repair %s at %s of %s: %s", f.Class, f.Path, f.Culprit, f.Verified.Note)
		}
	}
}

func TestFieldProbeFindsARandomManifestFromAnExample(t *testing.T) {
	testkit.Field(t)
	w := testkit.NewWorkspace(t, testkit.Case(t, "derived/helm-manifest-random"))
	w.ServeKube()
	result := probed(t, w, 1, "hashicorp/helm",
		"--examples", ".", "--provider-config", "main.tf", "--budget", "20", "--verify")
	requireFaults(t, result, "unrepeatable-plan helm_release manifest")
	requireConfirmed(t, result)
}
