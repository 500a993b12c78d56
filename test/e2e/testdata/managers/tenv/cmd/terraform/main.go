// Command terraform imitates tenv's shim. It runs the engine as its child, in the version of the nearest
// version file from -chdir upwards, and sets no variable.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	dir := "."
	for _, arg := range os.Args[1:] {
		if chdir, ok := strings.CutPrefix(arg, "-chdir="); ok {
			dir = chdir
		}
	}
	version := nearestVersion(dir)
	engine := exec.Command(filepath.Join(os.Getenv("TENV_ROOT"), "Terraform", version, "terraform"), os.Args[1:]...)
	engine.Stdin, engine.Stdout, engine.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := engine.Start(); err != nil {
		fmt.Printf("version %s is not to be had\n", version)
		os.Exit(42)
	}
	_ = engine.Wait()
	os.Exit(engine.ProcessState.ExitCode())
}

func nearestVersion(dir string) string {
	for dir, _ = filepath.Abs(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if version, err := os.ReadFile(filepath.Join(dir, ".terraform-version")); err == nil {
			return strings.TrimSpace(string(version))
		}
	}
	return ""
}
