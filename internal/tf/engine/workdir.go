package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Workdir is the directory of a root module. Both paths are absolute.
type Workdir struct {
	Dir string
	// DataDir is where init puts providers and modules.
	DataDir string
}

// OpenWorkdir returns the working directory at dir, as -chdir and TF_DATA_DIR
// make it. It need not be initialised.
func OpenWorkdir(dir string, env Env) (Workdir, error) {
	// To the engine, ".." is the parent on disk, and not that of a link in $PWD.
	if start, err := os.Getwd(); err == nil && !filepath.IsAbs(dir) && runtime.GOOS != "windows" {
		dir = start + "/" + dir
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Workdir{}, fmt.Errorf("finding the working directory: %w", err)
	}
	w := Workdir{Dir: dir}
	w.DataDir = w.Resolve(cmp.Or(env.Get("TF_DATA_DIR"), ".terraform"))
	return w, nil
}

// Resolve makes absolute a path that the engine would open after -chdir.
func (w Workdir) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	if path != "" && os.IsPathSeparator(path[0]) { // on Windows, \dir is at the top of the current drive
		return filepath.Join(filepath.VolumeName(w.Dir), path)
	}
	return filepath.Join(w.Dir, path)
}

// RemoteBackend returns "remote" or "cloud" if init chose a backend that can
// run plans on another machine, else "".
func (w Workdir) RemoteBackend() string {
	if backend := w.backend().Type; backend == "remote" || backend == "cloud" {
		return backend
	}
	return ""
}

// backend is what init notes of the backend. Config holds the settings of the local one.
type backend struct {
	Type   string
	Config struct {
		Path         string
		WorkspaceDir string `json:"workspace_dir"`
	}
}

// backend is empty where the configuration names none.
func (w Workdir) backend() backend {
	var noted struct{ Backend backend }
	text, _ := os.ReadFile(filepath.Join(w.DataDir, "terraform.tfstate"))
	_ = json.Unmarshal(text, &noted) // the engine reports a file that it cannot use
	return noted.Backend
}

// StateFile returns the file that holds the state for a command in a workspace. It is "" unless the backend is local.
func (w Workdir) StateFile(line CommandLine, workspace string) string {
	const name = "terraform.tfstate"
	b := w.backend()
	named, _ := line.Value("state")
	switch {
	case b.Type != "" && b.Type != "local":
		return ""
	case named != "":
		return w.Resolve(named)
	case workspace == "default":
		return w.Resolve(cmp.Or(b.Config.Path, name))
	default:
		return w.Resolve(filepath.Join(cmp.Or(b.Config.WorkspaceDir, name+".d"), workspace, name))
	}
}

// Workspace returns the workspace that an engine would use if it started now.
func (w Workdir) Workspace(env Env) string {
	// The engine keeps the selected workspace in this file, unless that is the default one.
	selected, _ := os.ReadFile(filepath.Join(w.DataDir, "environment"))
	return cmp.Or(env.Get("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default")
}

// AutomaticVarFiles lists the variable files that the engine reads without a -var-file.
func (w Workdir) AutomaticVarFiles() []string {
	var paths []string
	entries, _ := os.ReadDir(w.Dir) // the engine reports a directory that it cannot read
	for _, entry := range entries {
		stem := strings.TrimSuffix(entry.Name(), ".json")
		if stem == "terraform.tfvars" || strings.HasSuffix(stem, ".auto.tfvars") {
			paths = append(paths, w.Resolve(entry.Name()))
		}
	}
	return paths
}

// FilesOfInit lists the files in which init notes the backend and the modules.
func (w Workdir) FilesOfInit() []string {
	return []string{filepath.Join(w.DataDir, "terraform.tfstate"), filepath.Join(w.DataDir, "modules", "modules.json")}
}
