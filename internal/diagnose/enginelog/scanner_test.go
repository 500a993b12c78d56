package enginelog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	. "github.com/steadyplan/steadyplan/internal/diagnose/enginelog" //nolint:revive // the tables are mostly its constants
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

func file(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func captures(t testing.TB) []string {
	t.Helper()
	names, _ := filepath.Glob("testdata/logs/*.txt")
	if len(names) == 0 {
		t.Fatal("no captures")
	}
	for i, name := range names {
		names[i] = "logs/" + filepath.Base(name)
	}
	return names
}

// bothWays checks that a text reads the same live, saved, and behind a CI's times.
func bothWays(t *testing.T, text string) Log {
	t.Helper()
	log := scan(text)
	log.OffersApply, log.Asked = false, false // only a live engine is asked that
	for _, saved := range []string{text, each(text, "2024-01-02T03:04:05.4993844Z ")} {
		if diff := cmp.Diff(log, read(t, saved)); diff != "" {
			t.Errorf("(-live +saved)\n%s", diff)
		}
	}
	return log
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, ignoreDigest); diff != "" {
		t.Errorf("%s (-want +got)\n%s", what, diff)
	}
}

func TestCapturesOfFiveEngines(t *testing.T) {
	t.Parallel()
	for _, name := range captures(t) {
		t.Run(name, func(t *testing.T) {
			log := bothWays(t, file(t, name))
			blamed, done, errors := "local_file.copy", "local_file.note", 1
			if strings.Contains(name, "helm") {
				blamed, done, errors = "helm_release.app", "terraform_data.namespace", 3
			}
			check(t, "errors", len(log.Errors), errors)
			for _, e := range log.Errors {
				check(t, "address", e.Address, blamed)
				check(t, "in family", e.BreaksPlan(), true)
			}
			check(t, "completed", log.Completed, []Change{{Address: done, Action: plan.Create}})
		})
	}
}

// The captures hold fake headers, progress and errors in a planned value, in a
// provisioner's output and in a root output.
func TestLookalikesAreIgnored(t *testing.T) {
	t.Parallel()
	const twisted = `terraform_data.cbd["a b.c: Creating... to include new"]`
	log := bothWays(t, file(t, "lookalikes.plain.txt"))
	check(t, "errors", log.Errors, nil)
	check(
		t,
		"planned",
		log.Planned,
		[]Change{{Address: twisted, Action: plan.Create}, {Address: "terraform_data.tricky", Action: plan.Create}},
	)
	check(t, "completed", len(log.Completed), 2)

	log = bothWays(t, file(t, "lookalikes-and-function.color.txt"))
	check(
		t,
		"errors",
		log.Errors,
		[]Error{
			{
				Kind:     InconsistentFunction,
				Address:  "terraform_data.copy",
				Partial:  true,
				File:     "m/main.tf",
				Line:     3,
				Function: "file",
			},
		},
	)
	if text := fmt.Sprint(log); strings.Contains(text, "fake_thing") {
		t.Errorf("fooled: %s", text)
	}
}

func TestFailedProvisionerQuotingAnotherEngine(t *testing.T) {
	t.Parallel()
	inner := "inner_thing.x: Creation complete after 0s\n" + samples["strings"].boxed()
	outer := sample{
		summary: "local-exec provisioner error",
		detail:  "Error running command 'tofu apply': exit status 1. Output:\n" + inner,
	}
	for form, render := range engineForms {
		check(t, form, scan(render(outer)), Log{Errors: []Error{{}}})
	}
}

func TestPlanAndProgress(t *testing.T) {
	t.Parallel()
	log := bothWays(t, `data.t.early: Reading...
data.t.early: Read complete after 0s [id=1]
t.drifted: Refreshing state... [id=1]

Note: Objects have changed outside of Terraform

  # t.drifted has changed
  # t.gone has been deleted

Terraform will perform the following actions:

  # data.t.late will be read during apply
  # (depends on a resource or a module with changes pending)
  # t.a will be updated in-place
  # t.b is tainted, so it must be replaced
  # t.c will be replaced, as requested
  # t.d (deposed object 1a2b3c4d) will be destroyed
  # t.e has moved to t.f
  # t.g will be imported
 # t.h will no longer be managed by Terraform, but will not be destroyed
  # module.m["k"].t.i[0] must be replaced

Plan: 3 to add, 1 to change, 4 to destroy.
t.a: Modifying... [id=1]
t.a: Still modifying... [id=1, 10s elapsed]
t.a: Modifications complete after 11s [id=1]
data.t.late: Reading...
t.d (deposed object 1a2b3c4d): Destroying... [id=1]
`)
	check(t, "log", log, Log{
		Refreshed: []string{"t.drifted"},
		Planned: []Change{
			{Address: "data.t.late", Action: plan.Read},
			{Address: "t.a", Action: plan.Update},
			{Address: "t.b", Action: plan.DeleteThenCreate, Tainted: true},
			{Address: "t.c", Action: plan.DeleteThenCreate},
			{Address: "t.d", Action: plan.Delete, Deposed: true},
			{Address: "t.g", Action: plan.NoOp},
			{Address: "t.h", Action: plan.Forget},
			{Address: `module.m["k"].t.i[0]`, Action: plan.DeleteThenCreate},
		},
		Started: []Change{
			{Address: "t.a", Action: plan.Update},
			{Address: "data.t.late", Action: plan.Read},
			{Address: "t.d", Action: plan.Delete, Deposed: true},
		},
		Completed: []Change{{Address: "t.a", Action: plan.Update}},
	})
}

func TestToleratedFaults(t *testing.T) {
	t.Parallel()
	cert := Tolerated{
		Address:    "rke_cluster.main",
		Provider:   "registry.terraform.io/rancher/rke",
		Path:       attrpath.MustParse("client_cert"),
		Reason:     Sensitive,
		AfterApply: true,
	}
	log := bothWays(t, file(t, "rke-standin.warn.txt"))
	check(t, "text", log.Tolerated[0], cert)
	check(t, "errors", len(log.Errors), 1)

	log = read(t, file(t, "rke-standin.trace-json.txt"))
	check(t, "JSON", log.Tolerated[1], cert)
	check(t, "errors", log.Errors, []Error{{Kind: FinalPlan, Address: "local_file.client_cert"}})

	log = bothWays(
		t,
		`2024-01-02T03:04:05.678Z [WARN]  Provider "shop" produced an invalid plan for t.a, but we are tolerating it because it is using the legacy plugin SDK.
    The following problems may be the cause of any confusing errors from downstream operations:
      - .size: planned value cty.False for a non-computed attribute
      - .note: planned value cty.StringVal("") does not match config value cty.UnknownVal(cty.String)
2024-01-02T03:04:05.679Z [WARN]  Provider "shop" produced an unexpected new value for t.a during refresh.
      - .other: was null, but now cty.True
`,
	)
	check(t, "plan", log.Tolerated, []Tolerated{{Address: "t.a", Provider: "shop", Path: attrpath.MustParse("note")}})
}

func TestHugeValues(t *testing.T) {
	t.Parallel()
	for name, unit := range map[string]string{"one word": `ab\"\\c`, "many words": "a word "} {
		s := because(`was cty.StringVal("`+strings.Repeat(unit, 60_000)+`"), but now null`, ValueToNull, Shape{})
		for _, form := range []string{"colour", "json"} {
			render := engineForms[form]
			t.Run(name+"/"+form, func(t *testing.T) {
				text := render(s) + render(samples["action"])
				checkErrors(t, scan(text), text, s.want, samples["action"].want)
				checkErrors(t, read(t, text), text, s.want, samples["action"].want)
			})
		}
	}
}

func TestNoiseDoesNotCrowdOutErrors(t *testing.T) {
	t.Parallel()
	s := samples["strings"]
	log := scan(strings.Repeat("Error: no room\n", MaxErrors+1) + s.plain())
	check(t, "truncated", log.Truncated, true)
	check(t, "last", log.Errors[MaxErrors:], []Error{s.want})
}

func TestMerge(t *testing.T) {
	t.Parallel()
	stdout, stderr, _ := strings.Cut(file(t, "rke-standin.warn.txt"), "\nError: ")
	check(t, "merged", Merge(scan(stdout), scan("Error: "+stderr)), scan(stdout+"\nError: "+stderr))
	check(t, "truncated", Merge(Log{Truncated: true}, Log{}).Truncated, true)
}

func FuzzRead(f *testing.F) {
	for _, s := range samples {
		f.Add(s.boxed())
	}
	for _, render := range pastedForms {
		f.Add(render(samples["keys"]))
	}
	f.Add(samples["keys"].json())
	f.Add(file(f, "rke-standin.trace-json.txt"))
	f.Add(file(f, "logs/file-changed.1.15.5.plain.txt"))
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever came first, a live error in a box of its own is not lost.
		if !strings.Contains(text, "<<EOT") && !strings.Contains(text, "provisioner error") {
			errors := scan(text + "\n" + samples["action"].colour()).Errors
			check(t, "last", errors[len(errors)-1], samples["action"].want)
		}
		log, _ := Read(strings.NewReader(text))
		for _, e := range log.Errors {
			if len(e.Address) > 4096 || e.Reason.String() == "" {
				t.Errorf("bad error %+v", e)
			}
		}
	})
}

func BenchmarkScanner(b *testing.B) {
	const trace = "2024-01-02T03:04:05.678Z [TRACE] provider.terraform-provider-shop: Received request: tf_rpc=PlanResourceChange tf_resource_type=shop_cart\n"
	plan, _, _ := strings.Cut(file(b, "logs/helm-unknown-namespace.1.15.5.color.txt"), "Plan:")
	for name, unit := range map[string]string{"plan": plan, "trace": trace} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		for mode, run := range map[string]func(){"live": func() { scan(text) }, "saved": func() { read(b, text) }} {
			b.Run(name+"/"+mode, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					run()
				}
			})
		}
	}
}
