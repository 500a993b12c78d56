package probe_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/cause"
	"github.com/steadyplan/steadyplan/internal/probe/output"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// run probes a test provider, and saves the reports in the directory that it returns.
func run(t *testing.T, source string, options probe.Options) (*probe.Result, string) {
	t.Helper()
	options.Subject = probe.Subject{Binary: testkit.ProviderPath(t, source, ""), Source: source}
	options.Out = t.TempDir()
	if options.Verify || options.VerifyLimit > 0 {
		found := testkit.DefaultEngine(t)
		options.Verify, options.Engine = true, engine.Engine{Path: found.Path, Tofu: found.IsTofu()}
		options.Env = engine.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	}
	result, err := probe.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if err := output.Save(options.Out, result); err != nil {
		t.Fatal(err)
	}
	return result, options.Out
}

// directory returns a new directory that holds the files.
func directory(t *testing.T, files testkit.Files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func file(t *testing.T, content string) string {
	return filepath.Join(directory(t, testkit.Files{"file": content}), "file")
}

// requireKeptFromReports fails if a secret is anywhere but in a reproducer.
func requireKeptFromReports(t *testing.T, out, secret string) {
	t.Helper()
	for name, content := range testkit.ReadFiles(t, out) {
		isReport := !strings.Contains(name, "/") || strings.HasPrefix(name, "causes/")
		if isReport && strings.Contains(content, secret) {
			t.Errorf("%s holds %q", name, secret)
		}
	}
}

func TestOneFaultInSeveralTypesIsOneCause(t *testing.T) {
	t.Parallel()
	types := []string{"sdk_overwritten_before", "sdk_faulty_dropping", "sdk_faulty_replacing", "sdk_faulty_derived"}
	whole, out := run(t, testkit.SDK, probe.Options{Resources: types, VerifyLimit: 4})
	type row struct {
		ID              string
		Harm            cause.Harm
		Count, Verified int
	}
	var got []row
	for _, c := range whole.Causes {
		got = append(got, row{c.ID, c.Harm, c.Findings, c.Verified})
		if !strings.Contains(testkit.ReadFiles(t, out)[c.BugReport], c.Smallest.Config) {
			t.Errorf("the bug report of %s lacks its reproducer", c.ID)
		}
	}
	want := []row{
		{"dropped-sdkv2-overwritten", cause.SilentLoss, 2, 1},
		{"inconsistent-sdkv2-overwritten", cause.ErrorOnCreate, 2, 1},
		{"inconsistent-sdkv2-derived-copy", cause.ErrorOnCreate, 1, 1},
		{"action-sdkv2-conditional-replacement", cause.LateReplacement, 1, 1},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	part, _ := run(t, testkit.SDK, probe.Options{Resources: types, Shard: probe.Shard{Index: 2, Count: 2}, Seed: 9})
	for _, c := range part.Causes {
		if !slices.ContainsFunc(want, func(r row) bool { return r.ID == c.ID }) {
			t.Errorf("another shard and seed gave the id %s", c.ID)
		}
	}
}

func TestAnExampleGetsPastACheckThatNoGuessPasses(t *testing.T) {
	t.Parallel()
	needy := []string{"sdk_needy"}
	if unaided, _ := run(t, testkit.SDK, probe.Options{Resources: needy}); unaided.Coverage[0].Create {
		t.Fatal("the type was planned without an example")
	}
	examples := directory(t, testkit.Files{
		"broken/main.tf":        `resource "sdk_needy" {`,
		"needy/hunter2.txt":     "genuine",
		"needy/provider.tf":     `provider "sdk" { label = "real" }`,
		"needy/main.tf":         "resource \"sdk_needy\" \"a\" {\n licence = \"./hunter2.txt\"\n owner = other.a.id\n}",
		"needy/.terraform/x.tf": `not even HCL`,
	})
	result, out := run(t, testkit.SDK, probe.Options{Resources: needy, Examples: examples, Verify: true})
	if len(result.Findings) != 1 || result.Findings[0].Path != "holder" || !result.Findings[0].Verified.Confirmed {
		t.Fatalf("got %+v", result.Findings)
	}
	warnings := strings.Join(result.Warnings, "\n")
	if strings.Contains(warnings, "x.tf") || !strings.Contains(warnings, "main.tf:1") ||
		!strings.Contains(warnings, "not used") {
		t.Errorf("got the warnings:\n%s", warnings)
	}
	requireKeptFromReports(t, out, "hunter2")
}

func TestARefusedExampleIsAGapThatQuotesNoValue(t *testing.T) {
	t.Parallel()
	examples := directory(t, testkit.Files{"main.tf": `resource "sdk_needy" "a" { licence = "hunter2" }`})
	result, out := run(t, testkit.SDK, probe.Options{Resources: []string{"sdk_needy"}, Examples: examples})
	const want = "none of its examples was accepted: cannot use (from an example)"
	if gaps := result.Coverage[0].Gaps; !slices.Contains(gaps, want) {
		t.Errorf("got %q", gaps)
	}
	requireKeptFromReports(t, out, "hunter2")
}

func TestAnUnknownSettingIsReproducedAndKeptFromReports(t *testing.T) {
	t.Parallel()
	result, out := run(t, testkit.Framework, probe.Options{
		Resources: []string{"framework_unknown_setting_before"}, Verify: true,
		ProviderConfig: file(t, `provider "framework" { label = "hunter2" }`),
	})
	if len(result.Findings) != 1 {
		t.Fatalf("got %+v", result.Findings)
	}
	if f := result.Findings[0]; !slices.Equal(f.Triggers, []string{"provider.label"}) || !f.Verified.Confirmed {
		t.Errorf("got %q, %+v", f.Triggers, f.Verified)
	}
	requireKeptFromReports(t, out, "hunter2")
}

func TestABaselineFromBeforeCausesStillHolds(t *testing.T) {
	t.Parallel()
	const earlier = `{"version": 1, "findings": [
	  {"class": "silently-dropped-change", "culprit": "sdk_faulty_dropping", "path": "wish", "operation": "update"}]}`
	options := probe.Options{Resources: []string{"sdk_faulty_dropping"}, Baseline: file(t, "\ufeff"+earlier)}
	result, _ := run(t, testkit.SDK, options)
	if len(result.Causes) != 2 || result.Causes[0].New != 0 || result.Causes[1].New != 1 {
		t.Errorf("got %+v", result.Causes)
	}
}

func TestLocateReadsAddressAndVersionOffThePath(t *testing.T) {
	for path, want := range map[string]probe.Subject{
		"registry.opentofu.org/acme/cloud/1.2.3/linux_amd64/terraform-provider-cloud": {
			Source: "acme/cloud", Version: "1.2.3",
		},
		"registry.invalid/acme/cloud/1.2.3/linux_arm64/terraform-provider-cloud_v9": {
			Source: "registry.invalid/acme/cloud", Version: "1.2.3",
		},
		"terraform-provider-cloud_v1.2.3_x5": {Version: "1.2.3"},
		"provider":                           {},
	} {
		dir := directory(t, testkit.Files{path: ""})
		want.Binary = filepath.Join(dir, path)
		got, err := probe.Locate(path, "", engine.Workdir{Dir: dir}, nil)
		if err != nil || got != want {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestStagesTakeCareOfAReplacementInsideAnUnknownBlock(t *testing.T) {
	t.Parallel()
	result, _ := run(t, testkit.SDK, probe.Options{Resources: []string{"sdk_untried_block"}, Verify: true})
	if totals := result.Totals(); totals.Staged == 0 || totals.Neither() > 0 {
		t.Errorf("got %+v", totals.Tally)
	}
}
