package settings

import (
	"os"
	"path/filepath"
	"strconv"
)

// VariablePrefix starts the name of each of steadyplan's environment variables.
const VariablePrefix = "STEADYPLAN_"

// The variables that users set.
const (
	// EngineVariable holds the engine's name or path.
	EngineVariable = "STEADYPLAN_ENGINE"
	// OffVariable asks to run the engine and nothing else.
	OffVariable = "STEADYPLAN_OFF"
	// ReportVariable names a file for the report as JSON, or a directory for one of each environment.
	ReportVariable = "STEADYPLAN_REPORT"
	// MarkdownVariable names a file for the report as Markdown.
	MarkdownVariable = "STEADYPLAN_MARKDOWN"
	// DisableVariable lists, with commas, the repairs, packs and rules to switch off.
	DisableVariable = "STEADYPLAN_DISABLE"
	// CacheDirVariable names the directory in which providers' schemas are kept.
	CacheDirVariable = "STEADYPLAN_CACHE_DIR"
	// FollowVariable, when false, keeps steadyplan from following a launcher to the engine that it starts.
	FollowVariable = "STEADYPLAN_FOLLOW"
)

// The variables that one steadyplan process sets for another.
const (
	// WorkerVariable tells a process that it is the worker.
	WorkerVariable = "STEADYPLAN_WORKER"
	// GuardedVariable is set for providers that a relay starts, so that a bundle does not guard a second time.
	GuardedVariable = "STEADYPLAN_GUARDED"
	// LaunchVariable carries a command's details through a launcher.
	LaunchVariable = "STEADYPLAN_LAUNCH"
	// ViaVariable lists the launchers that have been run for a command.
	ViaVariable = "STEADYPLAN_VIA"
	// OuterVariable holds what a guarded run changed in its engine's environment.
	OuterVariable = "STEADYPLAN_OUTER"
	// WitnessVariable holds steadyplan's path while a version manager that is written in bash is asked.
	WitnessVariable = "STEADYPLAN_WITNESS"
	// OwnBashEnvVariable holds the user's own BASH_ENV meanwhile.
	OwnBashEnvVariable = "STEADYPLAN_BASH_ENV"
)

// IsOff reports whether the user has switched steadyplan off.
func IsOff(getenv func(string) string) bool {
	off, _ := strconv.ParseBool(getenv(OffVariable))
	return off
}

// CacheDir is STEADYPLAN_CACHE_DIR, or a folder in the user's cache
// directory, or "" if there is neither.
func CacheDir() string {
	if dir := os.Getenv(CacheDirVariable); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "steadyplan")
	}
	return ""
}
