package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/diagnose/explain"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// This file holds what steadyplan says about a failed case to the truth, and follows its advice.

// findingClasses gives the classes of finding that are true of a case, where its own is a finer one.
var findingClasses = map[string][]string{
	"action-update-to-replace":     {explain.LateReplace},
	"block-count-changed":          {explain.UnknownLost, explain.DynamicBlock},
	"block-count-changes":          {explain.UnknownLost, explain.DynamicBlock},
	"computed-changes-on-update":   {explain.UpstreamStale, explain.ResultValueChanged},
	"config-changed-file-on-disk":  {explain.ConfigFileChanged},
	"configured-value-overwritten": {explain.UpstreamOverwritten},
	"crd-not-installed":            {string(report.CannotPlanYet)},
	"invalid-plan-unknown-config":  {explain.InvalidPlan},
	"known-became-unknown":         {explain.DerivedFromUnknown},
	"list-merged-by-key":           {explain.UnknownLost},
	"list-sorted-by-key":           {explain.UnknownLost},
	"map-element-appeared":         {explain.DerivedFromUnknown},
	"no-fault":                     {string(report.InstancesUnknown)}, // beside an error of the user's own
	"normalised-after-prefix":      {explain.UnknownLost},
	"provider-config-unknown":      {explain.DerivedFromUnknown},
	"result-dry-run-differs":       {explain.ResultValueChanged},
	"result-empty-became-null":     {explain.ResultValueChanged},
	"result-gains-element":         {explain.ResultValueChanged},
	"result-normalised":            {explain.ResultValueChanged},
	"set-element-not-correlated":   {explain.SetElement},
	"unknown-change-dropped":       {explain.UnknownLost, explain.DynamicBlock},
	"unknown-collapsed-to-known":   {explain.UnknownLost, explain.DerivedFromUnknown},
	"unknown-empties-collection":   {explain.UnknownLost},
	"unknown-planned-as-zero":      {explain.UnknownLost},
	"upstream-computed-changed":    {explain.UpstreamStale},
	"upstream-null-became-zero":    {explain.UpstreamNormalised},
}

func (c caseSpec) hasClass(f report.Finding) bool {
	return f.Class == c.Class || slices.Contains(findingClasses[c.Class], f.Class)
}

// TestCasesAreDiagnosedAndAdvisedTruly lets each case fail under the guard, with the repairs switched off.
// Short of the full matrix, it runs the cases whose cause is hardest to tell.
func TestCasesAreDiagnosedAndAdvisedTruly(t *testing.T) {
	t.Parallel()
	isUnseen := func(c caseSpec) bool { return strings.HasPrefix(c.name, "unseen/") }
	wanted := func(c caseSpec) bool {
		isCovered := c.Error == "" || c.Expect == "explain" || c.Expect == "stops"
		return !isCovered && (fullCaseMatrix() || isUnseen(c) || c.Expect == "finish")
	}
	eachCase(t, wanted, func(t *testing.T, c caseSpec) {
		run := startCase(t, c, guardedTool, "")
		if c.Expect != "stages" {
			run.Setenv("STEADYPLAN_DISABLE", strings.Join(settings.SwitchNames(), ","))
		}
		applied := run.apply()
		run.checkError(applied)
		findings := run.Report().Findings
		run.checkClass(findings, applied)
		if len(findings) == 0 && explainable.MatchString(applied.Text()) {
			t.Fatalf("no finding after %v", applied)
		}
		if isUnseen(c) && !slices.ContainsFunc(findings, c.hasClass) {
			t.Errorf("want %s as the likeliest cause, got %+v after %v", c.Class, findings, applied)
		}
		run.Setenv("STEADYPLAN_DISABLE", "") // as the advice says
		run.followAdvice(findings)
		if fullCaseMatrix() && c.Expect == "finish" { // the others succeed anyway, with the repairs on
			run.followAdviceAnotherTime(findings)
		}
	})
}

// checkClass wants each finding to have the case's class, or to say that it is unsure.
func (r *caseRun) checkClass(findings []report.Finding, failed testkit.Result) {
	for _, f := range findings {
		r.t.Logf("%s, unsure: %v, %s: %s", f.Class, f.Unsure, f.Summary, f.Advice)
		if !f.Unsure && !r.spec.hasClass(f) && f.Class != explain.StaleReader {
			r.t.Errorf("the case is %s, but steadyplan is sure of %+v after %v", r.spec.Class, f, failed)
		}
		for _, quoted := range quotedCommand.FindAllStringSubmatch(f.Advice, -1) {
			if !slices.ContainsFunc(f.Run, func(c report.Command) bool { return c.Line == quoted[1] }) {
				r.t.Errorf("the advice names %s, which is not among %+v", quoted[0], f.Run)
			}
		}
	}
}

var (
	quotedCommand = regexp.MustCompile("`(steadyplan [^`]*)`")
	explainable   = regexp.MustCompile(`produced (inconsistent|invalid)|inconsistent result`)
)

// checkExplained has steadyplan explain the plain engine's output.
func (r *caseRun) checkExplained(failed testkit.Result) {
	command := r.Command(testkit.Steadyplan(r.t), "explain", "-json")
	command.Stdin = strings.NewReader(failed.Stdout + failed.Stderr)
	var explained report.Report
	if err := json.Unmarshal([]byte(r.Run(command).OK().Stdout), &explained); err != nil {
		r.t.Fatal(err)
	}
	if len(explained.Findings) == 0 && explainable.MatchString(failed.Text()) {
		r.t.Errorf("explain finds nothing in %v", failed)
	}
	r.checkClass(explained.Findings, failed)
	if r.spec.Expect == "stops" && len(advised(explained.Findings, report.Next)) > 0 {
		r.t.Errorf("no command gets past this error, but explain advises one: %+v", explained.Findings)
	}
	isBareApply := func(c report.Command) bool { return slices.Equal(c.Args, []string{"apply"}) }
	if slices.ContainsFunc(advised(explained.Findings, report.Instead), isBareApply) && r.spec.Expect != "prevent" {
		r.t.Errorf("explain says that steadyplan prevents this, but the case expects %q", r.spec.Expect)
	}
}

// advised lists the commands for one use that can be run as they are.
func advised(findings []report.Finding, use report.Use) []report.Command {
	var commands []report.Command
	for _, f := range findings {
		for _, command := range f.Run {
			isListed := slices.ContainsFunc(commands, func(c report.Command) bool { return c.Line == command.Line })
			if command.Use == use && command.Placeholder == "" && !isListed {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// runAdvised has a shell run a command as it is printed, with the case's variables and its approval.
func (r *caseRun) runAdvised(command report.Command) {
	var more []string
	switch command.Args[0] {
	case "apply":
		more = r.withVars("-auto-approve")
	case "plan":
		more = r.withVars()
	}
	script := `steadyplan() { "$0" "$@"; }; ` + command.Line + ` "$@"`
	r.Run(r.Command("sh", slices.Concat([]string{"-c", script, testkit.Steadyplan(r.t)}, more)...)).OK()
}

// followAdvice runs what a failure has said to do now. If that is to get past it, an apply must then succeed.
func (r *caseRun) followAdvice(findings []report.Finding) {
	next := advised(findings, report.Next)
	for _, command := range slices.Concat(advised(findings, report.Optional), next) {
		r.runAdvised(command)
	}
	if len(next) > 0 {
		r.apply().OK()
	}
}

// followAdviceAnotherTime gives each command that is to avoid the failure to a new copy of the case.
func (r *caseRun) followAdviceAnotherTime(findings []report.Finding) {
	for _, command := range advised(findings, report.Instead) {
		again := startCase(r.t, r.spec, guardedTool, "")
		again.runAdvised(command)
		again.apply().OK()
	}
}
