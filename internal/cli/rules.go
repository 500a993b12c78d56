package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run/session"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

func newRulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules",
		Short: "List the rules in force and where each comes from",
		Long: `List the settings and rules in force, where each rule comes from, and what is
switched off. In an initialised directory, also check your rules against the
installed providers' schemas.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := workdir(cmd)
			if err != nil {
				return err
			}
			config, err := rules.Load(w.Dir, userEnv().Get)
			if err != nil {
				return err
			}
			inForce, off := listRules(config)
			tolerated, notTolerated := listTolerates(config)
			return writeSections(cmd.OutOrStdout(), listSettings(config),
				titled("Rules in force:", inForce), titled("Tolerated results:", tolerated),
				titled("Switched off:", slices.Concat(off, notTolerated)),
				titled("Check your rules:", ruleProblems(cmd.Context(), config, w)))
		},
	}
}

func titled(title string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	section := []string{"", title}
	for _, line := range lines {
		section = append(section, strings.TrimRight("  "+line, " "))
	}
	return section
}

func writeSections(out io.Writer, sections ...[]string) error {
	var text strings.Builder
	for _, line := range slices.Concat(sections...) {
		text.WriteString(report.Inert(line) + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func listSettings(config *rules.Config) []string {
	s, state := config.Settings, map[bool]string{true: "on", false: "off"}
	stages := "at a terminal"
	if s.Stages != nil {
		stages = state[*s.Stages]
	}
	return []string{
		"File:     " + cmp.Or(config.File, "no "+settings.FileName+" here or above"),
		fmt.Sprintf("Repairs:  restore %s, rules %s, what-if %s, drift %s",
			state[s.Restore], state[s.Rules], state[s.WhatIf], state[s.Drift]),
		fmt.Sprintf("Settings: finish %s, what_if_timeout %s, what_if_budget %s",
			state[s.Finish], s.WhatIfTimeout, s.WhatIfBudget),
		fmt.Sprintf("          tolerate_empty %s, tolerate_computed %s, refuse_late_replacements %s, stages %s",
			state[s.TolerateEmpty], state[s.TolerateComputed], state[s.RefuseLateReplacements], stages),
		"          replace_readers " + cmp.Or(strings.Join(s.ReplaceReaders, ", "), "none"),
	}
}

func listRules(config *rules.Config) (inForce, off []string) {
	for _, rule := range config.All() {
		if rule.Off != "" {
			off = append(off, entryHeading(rule.Entry)+": "+rule.Off)
		} else {
			inForce = append(inForce, describeEntry(rule.Entry, rule.When())...)
		}
	}
	return inForce, off
}

func listTolerates(config *rules.Config) (inForce, off []string) {
	for _, tolerate := range config.Tolerates() {
		if tolerate.Off != "" {
			off = append(off, entryHeading(tolerate)+": "+tolerate.Off)
		} else {
			inForce = append(inForce, describeEntry(tolerate, "to every result, with a warning")...)
		}
	}
	return inForce, off
}

func entryHeading(entry rules.Entry) string { return fmt.Sprintf("%s (%s)", entry.Name, entry.Origin) }

func describeEntry(entry rules.Entry, applies string) []string {
	// A pack may name a field in every kind of object.
	const maxAttributes = 12
	var attributes []string
	for _, path := range entry.Attributes {
		attributes = append(attributes, rules.Display(path))
	}
	lines := []string{
		"",
		entryHeading(entry),
		"  resource:   " + strings.Join(entry.Resources, ", ") + " of " + entry.Provider,
		"  attributes: " + report.Names(attributes, maxAttributes),
		"  applies:    " + applies,
	}
	if entry.Reason != "" {
		lines = append(lines, "  reason:     "+entry.Reason)
	}
	return lines
}

// ruleProblems starts only the providers that the user's rules name.
func ruleProblems(ctx context.Context, config *rules.Config, w engine.Workdir) []string {
	named := config.UserProviders()
	if len(named) == 0 {
		return nil
	}
	e, _ := findEngine(w) // what init installed can be checked without an engine
	packages, err := e.Packages(w, userEnv())
	if err != nil {
		return []string{"Not checked: " + err.Error()}
	}
	if len(packages) == 0 {
		return []string{"Not checked: no provider is installed here. Run steadyplan init first."}
	}
	var lines, sources []string
	var problems []rules.Problem
	for _, p := range packages {
		sources = append(sources, p.Source)
		if !slices.ContainsFunc(named, func(name string) bool { return rules.MatchesProvider(name, p.Source) }) {
			continue
		}
		found, err := checkAgainst(ctx, config, w, p)
		if err != nil {
			lines = append(lines, strings.Split(fmt.Sprintf("Not checked against %s: %v", p.Source, err), "\n")...)
		}
		problems = append(problems, found...)
	}
	for _, problem := range append(problems, config.CheckInstalled(sources)...) {
		line := problem.String()
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func checkAgainst(
	ctx context.Context, config *rules.Config, w engine.Workdir, p engine.Package,
) ([]rules.Problem, error) {
	hash, err := p.Verify()
	if err != nil {
		return nil, err
	}
	env := userEnv()
	r, err := relay.New(ctx, relay.Options{
		Source:  p.Source,
		Command: provider.Command{Path: p.Executable, Env: env, Dir: w.Dir},
		Cache:   session.CacheOf(p, hash, env),
	})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return session.CheckRules(config, r), nil
}
