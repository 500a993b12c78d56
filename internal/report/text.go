package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Limits on what WriteText prints. The JSON form has everything.
const (
	maxItems = 10 // warnings or findings
	maxNames = 5  // addresses in one list
)

// WriteText writes the whole report, without colours. It writes nothing for an empty one.
func (r Report) WriteText(w io.Writer) error {
	t := textFor(w)
	t.summary(r)
	t.outcome(r)
	return t.writeTo(w)
}

// WriteOutcome writes what is left to say after a run whose changes have been shown already.
func (r Report) WriteOutcome(w io.Writer) error {
	t := textFor(w)
	t.outcome(r)
	return t.writeTo(w)
}

func (t *text) outcome(r Report) {
	each(t, r.Warnings, "steadyplan: and %d more warnings", func(warning string) {
		t.line("steadyplan: warning: %s", warning)
	})
	each(t, r.Findings, "steadyplan: and %d more findings", t.finding)
	t.progress(r.Progress)
	t.finish(r.Finish)
	t.stagesOutcome(r.Stages)
}

func each[T any](t *text, items []T, more string, write func(T)) {
	for _, item := range items[:min(len(items), maxItems)] {
		write(item)
	}
	if rest := len(items) - maxItems; rest > 0 {
		t.line(more, rest)
	}
}

func (t *text) finding(f Finding) {
	headline := f.Summary
	if headline == "" {
		headline = f.Class
	}
	t.line("steadyplan: %s", headline)
	cause := f.Class
	if f.Unsure {
		cause += ", unsure"
	}
	if f.Errors > 1 {
		cause += fmt.Sprintf(" (%d errors)", f.Errors)
	}
	t.field("cause", cause+prefixed("; the evidence also allows ", strings.Join(f.Alternatives, ", ")))
	if len(f.Paths) > 1 {
		t.field("culprit", f.Culprit+", attributes "+Names(f.Paths, maxItems))
	} else if f.Culprit != "" {
		t.field("culprit", f.Culprit+prefixed(", attribute ", f.Path))
	}
	t.field("read at", f.Location)
	t.field("affected", Names(f.Affected, maxNames))
	t.commandField("reproducer", f.Reproducer)
	t.field("next", f.Advice)
	for _, command := range f.Commands {
		t.command("    ", command)
	}
}

func (t *text) progress(p *Progress) {
	if p == nil || len(p.Applied)+len(p.NotApplied) == 0 {
		return
	}
	t.line("steadyplan: the apply stopped with %s applied and %d not applied.",
		Count(len(p.Applied), "change"), len(p.NotApplied))
	t.field("applied", Names(p.Applied, maxNames))
	t.field("not applied", Names(p.NotApplied, 2*maxNames))
	if len(p.Destroyed) > 0 {
		t.line("  Destroyed and not yet created again: %s", Names(p.Destroyed, 4*maxNames))
	}
}

func dotted(typeName, path string) string { return typeName + prefixed(".", path) }

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

// Count spells a number with a noun that takes -s in the plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Names lists up to limit names, and counts the rest.
func Names(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}
