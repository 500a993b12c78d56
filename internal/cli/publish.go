package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/steadyplan/steadyplan/internal/report"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file writes the report of a guarded run. A failure to do so is said, and leaves the exit status alone.

// removeEarlierReport keeps a pipeline from taking the last run's report for that of one which fails early.
func removeEarlierReport(env engine.Env) {
	file := env.Get(settings.ReportVariable)
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(file) // publish reports a file that cannot be written
	}
}

// publish writes a report everywhere that the user wants it. warned holds the warnings that came before
// the run, which the terminal has had.
func (c call) publish(r report.Report, warned []string) {
	defer func() {
		if cause := recover(); cause != nil {
			printError(fmt.Errorf(
				"could not write the report (panic of type %T). Please report this to steadyplan", cause))
		}
	}()
	_ = r.WriteOutcome(os.Stderr) // there is nowhere else to say it
	r.Warnings = slices.Concat(warned, r.Warnings)

	publishMarkdown(r, c.line.Command, c.workdir, c.env)
	if err := writeReport(c.env.Get(settings.ReportVariable), r); err != nil {
		printError(fmt.Errorf("could not write the report that STEADYPLAN_REPORT asks for: %w", err))
	}
}

// publishMarkdown writes a report to the files that a pipeline shows as a comment or a step's summary.
func publishMarkdown(r report.Report, command string, workdir engine.Workdir, env engine.Env) {
	caption := command + " in " + shortDirectory(workdir, env)
	comment, stepSummary := env.Get(settings.MarkdownVariable), env.Get("GITHUB_STEP_SUMMARY")
	if err := appendMarkdown(stepSummary, r, caption, report.MaxStepSummarySize); err != nil {
		printError(fmt.Errorf("could not write to GITHUB_STEP_SUMMARY: %w", err))
	}
	if comment != stepSummary {
		if err := appendMarkdown(comment, r, caption, report.MaxCommentSize); err != nil {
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

// shortDirectory names a working directory within its repository, where that is known.
func shortDirectory(workdir engine.Workdir, env engine.Env) string {
	dir, err := filepath.Rel(env.Get("GITHUB_WORKSPACE"), workdir.Dir)
	if err != nil || !filepath.IsLocal(dir) {
		dir = filepath.Base(workdir.Dir)
	}
	return filepath.ToSlash(dir)
}

// appendMarkdown adds a report to a file, and keeps the whole within a limit. One job may run in many
// directories, so it appends, and in one write.
func appendMarkdown(name string, r report.Report, caption string, limit int) error {
	if name == "" {
		return nil
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	// No one run may take all of a step's room.
	room := min(limit-int(info.Size()), report.MaxCommentSize)
	section := r.Markdown(caption, room)
	if section == "" && r.Markdown(caption, report.MaxCommentSize) != "" {
		err = fmt.Errorf("%s is full at %d bytes, which is what GitHub takes; empty it, or name another file",
			name, limit)
	} else {
		_, err = file.WriteString(section)
	}
	return errors.Join(err, file.Close())
}
