package cli

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/run"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file writes the report of a guarded run. A failure to do so is said, and leaves the exit status alone.

// prepareReport makes a directory of reports if it is missing. It also removes the last run's report, which a
// pipeline would take for that of a run which fails early, or is not guarded. publish says what cannot be written.
func (c call) prepareReport() {
	if name := c.env.Get(settings.ReportVariable); name != "" && os.IsPathSeparator(name[len(name)-1]) {
		_ = os.MkdirAll(name, 0o755)
	}
	file := c.reportFile(c.workdir.Workspace(c.env))
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(file)
	}
}

var notForFileNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// reportFile returns the file that STEADYPLAN_REPORT names, or this environment's in the directory that it names.
func (c call) reportFile(workspace string) string {
	name := c.env.Get(settings.ReportVariable)
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return name
	}
	const maxLabel = 100
	unit := unitDirectory(c.workdir, c.env)
	label := notForFileNames.ReplaceAllString(nameInRepository(unit, c.env)+"-"+workspace, "-")
	label = strings.Trim(label[max(len(label)-maxLabel, 0):], "-")
	// Two environments may have one label.
	sum := sha256.Sum256([]byte(unit + "\x00" + workspace))
	return filepath.Join(name, fmt.Sprintf("%s-%x.json", label, sum[:4]))
}

// publish writes the report of a command everywhere that the user wants it.
func (c call) publish(ending run.Ending, workspace string) {
	defer func() {
		if cause := recover(); cause != nil {
			printError(fmt.Errorf(
				"could not write the report (panic of type %T). Please report this to steadyplan", cause))
		}
	}()
	r := ending.Report
	_ = r.WriteOutcome(os.Stderr) // there is nowhere else to say it
	r.Warnings = slices.Concat(ending.Warned, r.Warnings)
	r.Run = &report.Run{
		Command: c.line.Command, Directory: nameInRepository(unitDirectory(c.workdir, c.env), c.env),
		Workspace: workspace, Coverage: ending.Coverage,
	}

	publishMarkdown(r, *r.Run, c.env)
	if err := writeReport(c.reportFile(workspace), r); err != nil {
		printError(fmt.Errorf("could not write the report that STEADYPLAN_REPORT asks for: %w", err))
	}
}

// publishMarkdown writes a report to the files that a pipeline shows as a comment or a step's summary.
func publishMarkdown(r report.Report, about report.Run, env engine.Env) {
	comment, stepSummary := env.Get(settings.MarkdownVariable), env.Get("GITHUB_STEP_SUMMARY")
	if err := appendMarkdown(stepSummary, r, about, report.MaxStepSummarySize); err != nil {
		printError(fmt.Errorf("could not write to GITHUB_STEP_SUMMARY: %w", err))
	}
	if comment != stepSummary {
		if err := appendMarkdown(comment, r, about, report.MaxCommentSize); err != nil {
			printError(fmt.Errorf("could not write to STEADYPLAN_MARKDOWN: %w", err))
		}
	}
}

func writeReport(name string, r report.Report) error {
	if name == "" {
		return nil
	}
	var text bytes.Buffer
	if err := r.WriteJSON(&text); err != nil {
		return err
	}
	return os.WriteFile(name, text.Bytes(), 0o644)
}

// appendMarkdown adds a report to a file, and keeps the whole within a limit. One job may run in many
// directories at once, so it holds a lock from measuring the file to the end of its write.
func appendMarkdown(name string, r report.Report, about report.Run, limit int) error {
	if name == "" {
		return nil
	}
	// Windows locks no file that is open only for appending.
	file, err := lockedfile.OpenFile(name, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	// No one run may take all of a step's room.
	room := min(limit-int(info.Size()), report.MaxCommentSize)
	section := r.Markdown(about, room)
	if section == "" && r.Markdown(about, report.MaxCommentSize) != "" {
		err = fmt.Errorf("%s is full at %d bytes, which is what GitHub takes; empty it, or name another file",
			name, limit)
	} else {
		_, err = file.WriteString(section)
	}
	return errors.Join(err, file.Close())
}
