package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
)

func TestUnderTheGuard(t *testing.T) {
	t.Parallel()
	one := func(c explain.Contradiction, edit func(*explain.Contradiction)) []explain.Contradiction {
		edit(&c)
		return []explain.Contradiction{c}
	}
	cert := []explain.Contradiction{seen("shop_key.main", "token"), seen("shop_key.main", "cert")}
	certFailed := existing(
		"shop_key.main",
		"reader_file.cert",
	) + willUpdate(
		"reader_file.cert",
	) + updated(
		"shop_key.main",
	) + failure(
		"reader_file.cert",
		"content",
		sensitive,
	)
	blamesCert := []string{"upstream-stale-computed shop_key.main.cert > reader_file.cert"}
	twins := []string{`shop_key.twin["a"]`, `shop_key.twin["b"]`}
	twinReaders := []string{`reader_file.twin["a"]`, `reader_file.twin["b"]`, "reader_file.of_b"}
	bothTwins := []explain.Contradiction{seen(twins[0], "cert"), seen(twins[1], "cert")}
	runAll(t, explain.Facts{Graph: shop(t), Guarded: true}, map[string]scenario{
		"blame": {
			log:  certFailed,
			seen: cert,
			want: blamesCert,
			says: []string{"reader provider, which the error blames, is innocent", "steadyplan learn"},
		},
		"no address": {log: certFailed, seen: []explain.Contradiction{seen("", "cert")}, want: blamesCert},
		"withheld": {
			log:  certFailed,
			seen: one(cert[1], func(c *explain.Contradiction) { c.Withheld = "it configures a provider" }),
			want: blamesCert,
			says: []string{"it configures a provider", "-finish"},
		},
		"ruled, in a saved plan": {
			log:  certFailed,
			seen: one(cert[1], func(c *explain.Contradiction) { c.Ruled = true }),
			want: blamesCert,
			says: []string{"A rule already covers this attribute", "-finish"},
		},
		"ruled for one suspect of two": {
			log: willUpdate("reader_file.both") + updated("shop_key.main", "shop_key.other") +
				failure("reader_file.both", "content", sensitive),
			seen: append(
				one(seen("shop_key.main", "serial"), func(c *explain.Contradiction) { c.Ruled = true }),
				seen("shop_key.other", "serial"),
			),
			want: []string{"upstream-stale-computed shop_key.main.serial > reader_file.both"},
			says: []string{"steadyplan learn"},
		},
		"configured": {
			log: certFailed, seen: one(cert[1], func(c *explain.Contradiction) { c.Configured = true }),
			want: []string{"upstream-overwrote-config shop_key.main.cert > reader_file.cert"},
		},
		"no guess": {
			log:  certFailed,
			seen: cert[:1],
			want: []string{"unclear reader_file.cert.content > reader_file.cert"},
		},
		"derived attribute goes along": {
			log: certFailed + failure(
				"reader_file.cert",
				"tags_all",
				`new element "secret" has appeared`,
			),
			seen: cert,
			want: blamesCert,
			says: []string{"2 errors"},
		},
		"twin by own key": {
			log: willUpdate(
				twinReaders...) + updated(
				twins...) + failure(
				twinReaders[1],
				"content",
				sensitive,
			),
			seen: bothTwins,
			want: []string{`upstream-stale-computed shop_key.twin["b"].cert > reader_file.twin["b"]`},
		},
		"twin by literal key": {
			log: willUpdate(
				twinReaders...) + updated(
				twins...) + failure(
				"reader_file.of_b",
				"content",
				sensitive,
			),
			seen: []explain.Contradiction{seen("shop_key.twin", "cert")},
			want: []string{`upstream-stale-computed shop_key.twin["b"].cert > reader_file.of_b`},
		},
		"deferred twin by own key": {
			log: "data.shop_stock.all[0]: Reading...\ndata.shop_stock.all[1]: Reading...\n" +
				failure("reader_file.late[1]", "content", "block count changed from 0 to 1"),
			want: []string{"deferred-data-source data.shop_stock.all[1].items > reader_file.late[1]"},
		},
		"twin by module": {
			log: willUpdate(
				`module.site["b"].reader_file.cert`,
			) + failure(
				`module.site["b"].reader_file.cert`,
				"content",
				sensitive,
			),
			seen: []explain.Contradiction{
				seen(`module.site["a"].shop_key.own`, "cert"),
				seen(`module.site["b"].shop_key.own`, "cert"),
			},
			want: []string{
				`upstream-stale-computed module.site["b"].shop_key.own.cert > module.site["b"].reader_file.cert`,
			},
		},
		"deferred": {
			log: "data.shop_stock.all: Reading...\n" + failure(
				"reader_file.late",
				"content",
				"block count changed from 0 to 1",
			),
			want: []string{"deferred-data-source data.shop_stock.all.items > reader_file.late"},
		},
		"stale": {
			log:  existing("reader_file.cert") + updated("shop_key.main"),
			seen: cert,
			want: []string{"stale-reader shop_key.main.cert > reader_file.cert"},
			says: []string{"old value"},
		},
		"reader without instances": {log: updated("shop_key.main"), seen: cert},
		"only an output":           {log: existing("reader_file.cert") + updated("shop_key.main"), seen: cert[:1]},
		"reader planned": {
			log: existing("reader_file.cert") + updated("shop_key.main", "reader_file.cert"), seen: cert,
		},
		"reader not made": {log: existing("shop_key.main") + updated("shop_key.main"), seen: cert},
		"stale twin": {
			log: existing(slices.Concat(twins, twinReaders)...) + updated(twins[0]), seen: bothTwins[:1],
			want: []string{`stale-reader shop_key.twin["a"].cert > reader_file.twin["a"]`},
		},
		"plan not in the log": {log: existing("reader_file.cert") + "Error: no room\n", seen: cert},
		"another engine":      {log: "Error: local-exec provisioner error\n" + failure("t.inner", "x", changed)},
	})
}

func TestHarmful(t *testing.T) {
	t.Parallel()
	cert, serial := seen("shop_key.main", "cert"), seen("shop_key.other", "serial")
	facts := factsOf(t, existing("reader_file.cert", "reader_file.both")+updated("shop_key.main", "shop_key.other")+
		failure("reader_file.cert", "content", sensitive))
	facts.Graph, facts.Guarded = shop(t), true
	facts.Contradictions = []explain.Contradiction{seen("shop_key.main", "unread"), serial, cert}
	got := explain.Diagnose(facts).Harmful
	want := []explain.Harm{
		{Contradiction: cert, Readers: []string{"reader_file.cert"}},
		{Contradiction: serial, Readers: []string{"reader_file.both"}, Stale: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestCapturesNameTheBlamedAddress(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("../enginelog/testdata/logs/*.txt")
	if len(names) == 0 {
		t.Fatal("no captures")
	}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"local_file.copy"}
		if strings.Contains(name, "helm") {
			want = []string{"helm_release.app"}
		}
		findings := explain.Diagnose(factsOf(t, string(content))).Findings
		if len(findings) != 1 || !slices.Equal(findings[0].Affected, want) {
			t.Errorf("%s: got %q", name, brief(findings))
		}
	}
}

func TestProgress(t *testing.T) {
	t.Parallel()
	const plan = "  # t.replaced must be replaced\n  # t.half must be replaced\n" +
		"  # t.waiting will be created\n  # data.t.d will be read during apply\n"
	const steps = `t.replaced: Destroying...
t.replaced: Destruction complete after 0s
t.half: Destroying...
t.half: Destruction complete after 0s
data.t.d: Reading...
data.t.d: Read complete after 0s
t.replaced: Creating...
t.replaced: Creation complete after 0s
`
	failed := failure("t.half", "x", changed)
	for name, c := range map[string]struct {
		log  string
		want *report.Progress
	}{
		"apply": {plan + steps + failed, &report.Progress{
			Applied: []string{"t.replaced"}, NotApplied: []string{"t.half", "t.waiting"},
			Destroyed: []string{"t.half"},
		}},
		"saved plan": {steps + failed, &report.Progress{
			Applied: []string{"t.replaced"}, NotApplied: []string{"t.half"}, Destroyed: []string{"t.half"},
		}},
		"plan only":  {plan + "Error: no room\n", nil},
		"error only": {failed, nil},
	} {
		if diff := cmp.Diff(c.want, explain.Progress(factsOf(t, c.log))); diff != "" {
			t.Errorf("%s (-want +got)\n%s", name, diff)
		}
	}
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	markdown := func(findings []report.Finding) string {
		var b strings.Builder
		_ = explain.WriteMarkdown(&b, findings)
		return b.String()
	}
	log := tolerated(`shop_key.main["secret"]`, "serial: "+changed) +
		failure(`t.a["secret"]`, `tags["secret"]`, changed)
	text := markdown(explain.Diagnose(factsOf(t, log)).Findings)
	t.Log(text)
	if !strings.Contains(text, "github.com/acme/terraform-provider-shop/issues") ||
		strings.Contains(text, "reader/issues") ||
		strings.Contains(text, "secret") {
		t.Errorf("wrong tracker, or a key in:\n%s", text)
	}
	text = markdown([]report.Finding{{Class: explain.ConfigFileChanged, Location: "a`` <b>@team\n# x`"}})
	if want := "- Read at: ``` a`` <b>@team\\n# x` ```\n"; !strings.Contains(text, want) {
		t.Errorf("missing %q in:\n%s", want, text)
	}
}

func BenchmarkStaleTwins(b *testing.B) {
	in := explain.Facts{Graph: shop(b), Guarded: true}
	for i := range 1000 {
		key, reader := fmt.Sprintf("shop_key.twin[%d]", i), fmt.Sprintf("reader_file.twin[%d]", i)
		one := factsOf(b, existing(key, reader)+updated(key))
		in.Existing, in.Planned = append(in.Existing, one.Existing...), append(in.Planned, one.Planned...)
		in.Started, in.Completed = append(in.Started, one.Started...), append(in.Completed, one.Completed...)
		in.Contradictions = append(in.Contradictions, seen(key, "cert"))
	}
	for b.Loop() {
		if got := len(explain.Diagnose(in).Harmful); got != 1000 {
			b.Fatalf("%d harms", got)
		}
	}
}

func FuzzDiagnose(f *testing.F) {
	f.Add(
		updated(
			"shop_key.main",
		)+tolerated(
			"shop_key.main",
			"cert: "+changed,
		)+failure(
			"reader_file.cert",
			"content",
			changed,
		),
		false,
	)
	f.Add(
		refused(
			`t.a["k"]`,
			"Root object was present, but now absent",
		)+fmt.Sprintf(
			callFailed,
			"main.tf line 3, in locals",
		),
		true,
	)
	f.Add("Error: Provider produced inconsistent final plan\nproduced an invalid new value for .x: "+sensitive, true)
	graph := shop(f)
	f.Fuzz(func(t *testing.T, text string, guarded bool) {
		log, _ := enginelog.Read(strings.NewReader(text))
		facts := explain.FactsOf(log)
		facts.Graph, facts.Guarded = graph, guarded
		findings := explain.Diagnose(facts).Findings
		if !guarded && len(findings) == 0 && slices.ContainsFunc(log.Errors, enginelog.Error.BreaksPlan) {
			t.Error("an error has no finding")
		}
		for _, finding := range findings {
			if finding.Summary == "" || finding.Advice == "" {
				t.Errorf("incomplete: %+v", finding)
			}
		}
		explain.Progress(facts)
		_ = explain.WriteMarkdown(&strings.Builder{}, findings)
	})
}
