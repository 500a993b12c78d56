package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// The engines' names.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

// Platform is the name of this system in a provider package's path.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// The main packages that Go's build information gives for each engine.
const (
	terraformPackage  = "github.com/hashicorp/terraform"
	tofuPackagePrefix = "github.com/opentofu/opentofu/"
)

// Engine is an executable that stands for terraform or tofu.
type Engine struct {
	Path string
	// Tofu says that it is OpenTofu. For a launcher that is a guess.
	Tofu bool
	// Launcher says that it is no engine itself, but a program that starts one:
	// a wrapper script, or a version manager's stand-in.
	Launcher bool
	// Platform is what the engine was built for, such as darwin_amd64. Under
	// emulation that is not this system's. It is empty where nothing tells.
	Platform string
}

// Identify tells by its build information what the executable at path is.
func Identify(path string) Engine {
	main, platform := readBuild(path)
	switch {
	case main == terraformPackage:
		return Engine{Path: path, Platform: platform}
	case strings.HasPrefix(main, tofuPackagePrefix):
		return Engine{Path: path, Tofu: true, Platform: platform}
	}
	target, _ := filepath.EvalSymlinks(path)
	namedTofu := strings.Contains(filepath.Base(path), Tofu) || strings.Contains(filepath.Base(target), Tofu)
	return Engine{Path: path, Tofu: namedTofu, Launcher: true}
}

// IdentifyIn is Identify with the help of a working directory. A launcher called
// terraform may well run OpenTofu, which only the lock file then shows.
func IdentifyIn(w Workdir, path string) Engine {
	e := Identify(path)
	if e.Launcher && w.LockedEngine() == Tofu {
		e.Tofu = true
	}
	return e
}

// Parent returns the engine that started this process as a provider in w. Only
// Linux names a parent's executable; elsewhere the lock file decides.
func Parent(w Workdir) Engine {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", os.Getppid()))
	return IdentifyIn(w, path)
}

// NameOf returns Terraform or Tofu if an executable is called so, else "".
func NameOf(executable string) string {
	name := filepath.Base(executable)
	if runtime.GOOS == "windows" {
		name = strings.ToLower(name) // it is as the caller spelt it, such as terraform.EXE
	}
	name = strings.TrimSuffix(name, ".exe")
	if name == Terraform || name == Tofu {
		return name
	}
	return ""
}

// MainPackage returns the main package of a Go executable, or "" for any other file.
func MainPackage(path string) string {
	main, _ := readBuild(path)
	return main
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
