package cli

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// This file names a working directory as the team knows it.

// terragruntCopy matches a directory into which Terragrunt has copied a unit: a hash of the unit's
// directory, and below it one of the source.
var terragruntCopy = regexp.MustCompile(`/([\w-]{27})/[\w-]{27}(?:/|$)`)

// unitDirectory returns the working directory, or that of the Terragrunt unit of which it is a copy.
func unitDirectory(w engine.Workdir, env engine.Env) string {
	dir := filepath.ToSlash(w.Dir)
	if unit, _, inCache := strings.Cut(dir, "/.terragrunt-cache/"); inCache {
		return filepath.FromSlash(unit)
	}
	// With --download-dir, only the hash is left. Terragrunt passes on the PWD that it was started with.
	if match, start := terragruntCopy.FindStringSubmatch(dir), env.Get("PWD"); match != nil && start != "" {
		if unit := findHashed(cmp.Or(repositoryOf(start, env), start), match[1]); unit != "" {
			return unit
		}
	}
	return w.Dir
}

// findHashed returns the directory at or below root that Terragrunt knows by a hash, or "".
func findHashed(root, hash string) (found string) {
	// What cannot be read is passed over.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		if path != root && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".terragrunt-stack" {
			return fs.SkipDir
		}
		if sum := sha1.Sum([]byte(filepath.ToSlash(path))); base64.RawURLEncoding.EncodeToString(sum[:]) == hash {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// nameInRepository spells a directory from the top of its repository. Outside one, it gives the last part.
func nameInRepository(dir string, env engine.Env) string {
	top := cmp.Or(repositoryOf(dir, env), filepath.Dir(dir))
	name, _ := filepath.Rel(top, dir) // both are absolute
	return filepath.ToSlash(name)
}

// repositoryOf returns the top of the checkout that holds dir, or "".
func repositoryOf(dir string, env engine.Env) string {
	// A job may check out several repositories side by side, or one without its .git.
	job := env.Get("GITHUB_WORKSPACE")
	if within, err := filepath.Rel(job, dir); err == nil && filepath.IsLocal(within) {
		return job
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}
