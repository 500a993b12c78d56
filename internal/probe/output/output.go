// Package output reports a probe's result: as a summary for a terminal, JSON,
// JUnit XML, a page, and a bug report for each cause.
//
// The command `steadyplan probe` calls it. It words and arranges a result, and
// decides nothing. Names and messages are the provider's, so all are escaped.
package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/report"
)

// The files that Save writes, besides the bug reports.
const (
	JSONFile  = "report.json"
	JUnitFile = "junit.xml"
	HTMLFile  = "index.html"
)

type writer func(io.Writer, *probe.Result) error

// Save writes the reports into dir, beside the reproducers. The JSON comes
// first, since it holds everything.
func Save(dir string, result *probe.Result) error {
	names := []string{JSONFile, JUnitFile, HTMLFile}
	writers := map[string]writer{JSONFile: JSON, JUnitFile: JUnit, HTMLFile: HTML}
	for _, c := range result.Causes {
		names = append(names, c.BugReport)
		writers[c.BugReport] = func(w io.Writer, result *probe.Result) error { return BugReport(w, result, c) }
	}
	for _, name := range names {
		if err := save(filepath.Join(dir, filepath.FromSlash(name)), writers[name], result); err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
	}
	return nil
}

func save(path string, write writer, result *probe.Result) error {
	var content bytes.Buffer
	if err := write(&content, result); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}

// JSON writes the published report format.
func JSON(w io.Writer, result *probe.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

func providerName(result *probe.Result) string {
	return strings.TrimSpace(result.Provider + " " + result.ProviderVersion)
}

// headline says what was found, in a sentence.
func headline(result *probe.Result) string {
	n := result.Totals()
	found := providerName(result) + ": " + report.Count(n.Findings, "fault") + " found"
	if n.Findings > 0 {
		found += ", with " + report.Count(len(result.Causes), "cause")
	}
	if n.New < n.Findings {
		found += fmt.Sprintf("; %d of them not in the baseline", n.New)
	}
	return found
}

// overview says how far the probe came, and what the engine made of it.
func overview(result *probe.Result) []string {
	n := result.Totals()
	sentences := []string{fmt.Sprintf("Covered %d of %s (%d with updates) and %d of %s (%d%%), in %s with seed %d.",
		n.Covered, report.Count(n.Types, "resource type"), n.Updated,
		n.Tried, report.Count(n.Arguments, "argument"), 100*n.Tried/max(n.Arguments, 1),
		report.Count(n.Calls, "call"), result.Seed)}
	if n.Verified > 0 {
		const format = "The engine confirmed %d of the %d put to it: repaired %d, by stages %d, neither %d."
		sentences = append(sentences, fmt.Sprintf(format, n.Confirmed, n.Verified, n.Repaired, n.Staged, n.Neither()))
	}
	if rest := n.CrashesAside; rest.Confirmed > 0 {
		covered := rest.Repaired + rest.Staged
		perMille := 1000 * covered / rest.Confirmed // rounded down, so that 100% means all
		sentences = append(sentences, fmt.Sprintf("Crashes aside, repairs and stages cover %d of %d (%d.%d%%).",
			covered, rest.Confirmed, perMille/10, perMille%10))
	}
	return sentences
}

// verdict says in a few words what --verify made of some findings, or nothing
// if none was verified.
func verdict(n probe.Tally) string {
	confirmed := "confirmed"
	if n.Confirmed < n.Findings {
		confirmed = fmt.Sprintf("%d of %d confirmed", n.Confirmed, n.Verified)
	}
	switch {
	case n.Verified == 0:
		return ""
	case n.Confirmed == 0:
		return "not confirmed"
	case n.Staged == n.Confirmed:
		return confirmed + ", avoided by stages"
	case n.Staged > 0:
		return fmt.Sprintf("%s, %d repaired by the guard, %d avoided by stages", confirmed, n.Repaired, n.Staged)
	case n.Repaired == 0:
		return confirmed + ", not repaired"
	case n.Repaired < n.Confirmed:
		return fmt.Sprintf("%s, %d repaired by the guard", confirmed, n.Repaired)
	default:
		return confirmed + ", repaired by the guard"
	}
}

// extent says how common a cause is.
func extent(c probe.Cause) string {
	return report.Count(c.Findings, "fault") + " in " + report.Count(len(c.Types), "resource type")
}
