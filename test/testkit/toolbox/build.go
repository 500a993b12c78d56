package toolbox

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"
)

var (
	builds sync.Map // of func() (string, error), by name
	goTool = lookPath("go")
)

// Build compiles a main package of this module and returns the executable.
// Processes share one build for as long as its sources stay the same, and a
// later build never changes a file that was handed out.
func Build(pkg string, race bool) (string, error) {
	name := path.Base(pkg)
	if race {
		name += "-race"
	}
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (binary string, err error) {
		noteSources()
		err = locked("build-"+name, func() error {
			binary, err = build(pkg, name, race)
			return err
		})
		return binary, err
	}))
	return once.(func() (string, error))()
}

func build(pkg, name string, race bool) (string, error) {
	// The go command links nothing if this file is up to date.
	latest := inTools("build", name, "latest")
	args := []string{"build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-s -w", "-o", latest, pkg}
	if _, err := run(Root(), goTool, args...); err != nil {
		return "", err
	}
	id, err := run(Root(), goTool, "tool", "buildid", latest)
	if err != nil {
		return "", err
	}
	dir := inTools("build", name, fmt.Sprintf("%.6x", sha256.Sum256([]byte(id))))
	binary := filepath.Join(dir, Executable(path.Base(pkg)))
	if err := link(latest, binary); err != nil {
		return "", err
	}
	if err := os.Chtimes(dir, time.Time{}, time.Now()); err != nil {
		return "", err
	}
	return binary, removeUnused(filepath.Dir(dir))
}

// removeUnused drops the builds that no run can still be using.
func removeUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.IsDir() && time.Since(info.ModTime()) > 6*time.Hour {
			if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return err
}

// noteSources looks at every source file. go test caches a result by the files
// that the test process touched, and cannot see what a child process compiles.
func noteSources() {
	for _, top := range []string{"cmd", "internal", "test/testkit"} {
		_ = filepath.WalkDir(filepath.Join(Root(), top), func(path string, _ fs.DirEntry, _ error) error {
			exists(path)
			return nil
		})
	}
}

// Moto installs the imitation of AWS, and returns the folder of moto_server.
func Moto() (string, error) { return Conda("moto=5.1.22") }

// Kubernetes installs kube-apiserver and etcd, and returns their folder.
func Kubernetes() (string, error) { return Conda("kubernetes-server=1.34.3", "etcd") }

// Terragrunt installs it, and returns the executable. The package brings a
// terraform of its own, so its folder must stay off PATH.
func Terragrunt() (string, error) {
	bin, err := Conda("terragrunt=1.0.6")
	return filepath.Join(bin, Executable("terragrunt")), err
}

// Mise installs the version manager, and returns the executable.
func Mise() (string, error) {
	bin, err := Conda("mise=2026.4.3")
	return filepath.Join(bin, Executable("mise")), err
}

// Actionlint installs the linter of GitHub's workflows, and returns the executable.
func Actionlint() (string, error) {
	bin, err := Conda("actionlint=1.7.12")
	return filepath.Join(bin, Executable("actionlint")), err
}
