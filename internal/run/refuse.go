package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/steadyplan/steadyplan/internal/report"
)

// refuse ends -finish at a new plan, and keeps that for the user to review. It lies in the data directory,
// which version control ignores: a plan holds secrets.
func (f *finisher) refuse(planned *outcome, objections []report.Deviation, reason string) (*step, string) {
	f.result.Objections = objections
	file, err := savePrivately(planned.planFile, filepath.Join(f.Workdir.DataDir, "steadyplan"))
	if err != nil {
		f.ending.Report.Warnings = append(f.ending.Report.Warnings,
			fmt.Sprintf("the new plan could not be saved for review: %v", err))
		return nil, reason
	}
	f.result.Plan = file
	if relative, err := filepath.Rel(f.Workdir.Dir, file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	f.result.Review, f.result.Apply = f.commands.Show(file).Line, f.commands.ApplySaved(file).Line
	return nil, reason
}

func savePrivately(content []byte, dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "review-*.tfplan") // a new name, and mode 0600
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}
