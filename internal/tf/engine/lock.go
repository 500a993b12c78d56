package engine

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
)

// LockFile is the name of the dependency lock file.
const LockFile = ".terraform.lock.hcl"

// Lock is one provider's entry in the lock file.
type Lock struct {
	Source      string   `hcl:"source,label"`
	Version     string   `hcl:"version"`
	Constraints string   `hcl:"constraints,optional"`
	Hashes      []string `hcl:"hashes,optional"`
	Rest        hcl.Body `hcl:",remain"`
}

// Locks reads the lock file. A missing one has no entries.
func (w Workdir) Locks() ([]Lock, error) {
	text, err := os.ReadFile(w.Resolve(LockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	file, diagnostics := hclsyntax.ParseConfig(text, LockFile, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	var content struct {
		Providers []Lock   `hcl:"provider,block"`
		Rest      hcl.Body `hcl:",remain"`
	}
	if diagnostics := gohcl.DecodeBody(file.Body, nil, &content); diagnostics.HasErrors() {
		return nil, diagnostics
	}
	return content.Providers, nil
}

// LockedEngine returns the engine whose registry the lock file names, or "".
func (w Workdir) LockedEngine() string {
	locks, _ := w.Locks() // the engine reports a broken lock file
	from := func(registry string) bool {
		return slices.ContainsFunc(locks, func(l Lock) bool { return addr.ProviderOf(l.Source).Host == registry })
	}
	switch {
	case from(addr.TofuRegistry): // Terraform's users have no reason to name it; OpenTofu's may name the other
		return Tofu
	case from(addr.TerraformRegistry):
		return Terraform
	default:
		return ""
	}
}
