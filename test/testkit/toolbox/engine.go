package toolbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The engines that ordinary tests run on.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

var enginePins = map[string]string{
	Terraform:        "terraform=1.15.5",
	"terraform-1.10": "terraform=1.10.3",
	"terraform-1.5":  "terraform=1.5.7",
	Tofu:             "opentofu=1.11.5",
}

var enginesOnPath = map[string]string{Terraform: lookPath(Terraform), Tofu: lookPath(Tofu)}

// Engine is an installed terraform or tofu.
type Engine struct {
	// Name is terraform, terraform-1.10, terraform-1.5 or tofu.
	Name string
	// Path is the executable.
	Path string
}

// IsTofu tells OpenTofu from Terraform.
func (e Engine) IsTofu() bool { return e.Name == Tofu }

// Registry returns the host that a provider source without one stands for.
func (e Engine) Registry() string {
	if e.IsTofu() {
		return tofuRegistry
	}
	return terraformRegistry
}

// FindEngine returns the pinned engine of that name or, without conda, the one
// on PATH. The error is ErrNoEngine if there is neither.
func FindEngine(name string) (Engine, error) {
	pin, ok := enginePins[name]
	if !ok {
		return Engine{}, fmt.Errorf("unknown engine %q: choose among %s",
			name, strings.Join(slices.Sorted(maps.Keys(enginePins)), ", "))
	}
	bin, err := Conda(pin)
	if !errors.Is(err, ErrNoConda) {
		program, _, _ := strings.Cut(name, "-")
		return Engine{name, filepath.Join(bin, Executable(program))}, err
	}
	if path := enginesOnPath[name]; path != "" {
		return Engine{name, path}, nil
	}
	return Engine{}, fmt.Errorf("%s: %w", name, ErrNoEngine)
}

// FirstEngine returns the first of the named engines that can be had.
func FirstEngine(names ...string) (Engine, error) {
	for _, name := range names {
		if engine, err := FindEngine(name); !errors.Is(err, ErrNoEngine) {
			return engine, err
		}
	}
	return Engine{}, ErrNoEngine
}

// SelectedEngines returns the names in STEADYPLAN_TEST_ENGINES, a list with
// commas or "all". The default is terraform and tofu.
func SelectedEngines() []string {
	switch list := os.Getenv("STEADYPLAN_TEST_ENGINES"); list {
	case "":
		return []string{Terraform, Tofu}
	case "all":
		return slices.Sorted(maps.Keys(enginePins))
	default:
		return strings.Split(list, ",")
	}
}
