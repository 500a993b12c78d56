package toolbox

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const (
	terraformRegistry = "registry.terraform.io"
	tofuRegistry      = "registry.opentofu.org"
)

// Origin tells where a provider comes from, and so how it may be run.
type Origin int

const (
	// Released providers are official ones that call only what they are told to.
	Released Origin = iota
	// Cloud providers are official ones whose defaults call outside hosts. They
	// may run only where Isolated holds.
	Cloud
	// Built providers are compiled from test/testkit/providers.
	Built
)

// Provider is one pinned version of a provider.
type Provider struct {
	Source, Version string
	Origin          Origin
}

// Providers lists all that can be installed. The first of a source is its default.
var Providers = []Provider{
	{"rancher/rancher2", "13.1.4", Released},
	{"hashicorp/archive", "2.8.0", Released},
	{"hashicorp/http", "3.6.0", Released},
	{"hashicorp/local", "2.9.0", Released},
	{"hashicorp/null", "3.3.0", Released},
	{"hashicorp/random", "3.9.0", Released},
	{"hashicorp/time", "0.14.0", Released},
	{"hashicorp/tls", "4.3.0", Released},

	{"hashicorp/aws", "6.46.0", Cloud},
	{"hashicorp/aws", "4.67.0", Cloud},
	{"hashicorp/google", "7.33.0", Cloud},
	{"hashicorp/helm", "3.1.2", Cloud},
	{"hashicorp/helm", "3.0.2", Cloud},
	{"hashicorp/helm", "2.17.0", Cloud},
	{"hashicorp/kubernetes", "3.1.0", Cloud},
	{"hashicorp/vault", "5.9.0", Cloud},

	{"rancher/rke", "1.7.5", Built},
	{"steadyplan/sdk", "1.0.0", Built},
	{"steadyplan/framework", "1.0.0", Built},
	{"steadyplan/legacy", "1.0.0", Built},
	{"steadyplan/strict", "1.0.0", Built},
	{"steadyplan/scripted5", "1.0.0", Built},
	{"steadyplan/scripted6", "1.0.0", Built},
}

// FindProvider looks up a pin. An empty version stands for the default.
func FindProvider(source, version string) (Provider, bool) {
	for _, p := range Providers {
		if p.Source == source && (version == "" || version == p.Version) {
			return p, true
		}
	}
	return Provider{}, false
}

var (
	// requirement matches a source in HCL or JSON, and the version if that follows it.
	requirement = regexp.MustCompile(`source"?\s*[=:]\s*"(?:[\w.]+/)?(\w+/\w+)"` +
		`(?:\s*,?\s*"?version"?\s*[=:]\s*"([^"]+)")?`)
	// typePrefix matches the provider that a block implies by its type.
	typePrefix = regexp.MustCompile(`(?:resource|data|ephemeral|provider)\s+"([a-z0-9]+)["_]`)
)

// ProvidersIn returns the pinned providers that a configuration's text names,
// by source or by implication.
func ProvidersIn(text string) []Provider {
	var found []Provider
	for _, match := range requirement.FindAllStringSubmatch(text, -1) {
		if p, ok := FindProvider(match[1], match[2]); ok {
			found = append(found, p)
		} else if p, ok := FindProvider(match[1], ""); ok {
			found = append(found, p)
		}
	}
	for _, match := range typePrefix.FindAllStringSubmatch(text, -1) {
		p, ok := FindProvider("hashicorp/"+match[1], "")
		if ok && !slices.ContainsFunc(found, func(q Provider) bool { return q.Source == p.Source }) {
			found = append(found, p)
		}
	}
	return found
}

func (p Provider) name() string { return "terraform-provider-" + path.Base(p.Source) }

// Install returns a filesystem mirror that holds the provider for both engines,
// and the provider's executable in it.
func (p Provider) Install() (mirror, binary string, err error) {
	original, err := p.original()
	if err != nil {
		return "", "", err
	}
	mirror = inTools("mirrors", p.name()+"-"+p.Version)
	if p.Origin == Built {
		mirror = filepath.Join(filepath.Dir(original), p.name())
	}
	for _, host := range []string{tofuRegistry, terraformRegistry} {
		binary = filepath.Join(mirror, host, p.Source, p.Version, runtime.GOOS+"_"+runtime.GOARCH,
			Executable(p.name()+"_v"+p.Version))
		if exists(binary) {
			continue
		}
		if err := link(original, binary); err != nil {
			return "", "", err
		}
	}
	return mirror, binary, nil
}

func (p Provider) original() (string, error) {
	if p.Origin == Built {
		return Build("./test/testkit/providers", false)
	}
	dir, err := installed(p.name()+"-"+p.Version, func(dir string) error {
		if conda == "" {
			return p.download(dir)
		}
		return condaCreate(dir, p.name()+"="+p.Version)
	})
	if err != nil {
		return "", err
	}
	return findProgram(dir, p.name()+"_v")
}

// download has the engine on PATH fetch the provider, with the user's own CLI
// configuration. No provider is started by that.
func (p Provider) download(dir string) error {
	engine := enginesOnPath[Terraform]
	if engine == "" {
		engine = enginesOnPath[Tofu]
	}
	if engine == "" {
		return ErrNoEngine
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(Requirements(p)), 0o644); err != nil {
		return err
	}
	_, err := run(dir, engine, "init", "-input=false", "-no-color")
	return err
}

// Requirements returns a terraform block that requires the providers.
func Requirements(providers ...Provider) string {
	var lines strings.Builder
	for _, p := range providers {
		fmt.Fprintf(&lines, "    %s = { source = %q, version = %q }\n", path.Base(p.Source), p.Source, p.Version)
	}
	return "terraform {\n  required_providers {\n" + lines.String() + "  }\n}\n"
}

// findProgram searches dir for a file whose name starts with prefix. With a
// plugin cache, the file's folder is a symbolic link.
func findProgram(dir, prefix string) (string, error) {
	var found string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != runtime.GOOS+"_"+runtime.GOARCH {
			return err
		}
		files, err := os.ReadDir(path)
		for _, file := range files {
			if strings.HasPrefix(file.Name(), prefix) {
				found = filepath.Join(path, file.Name())
				return fs.SkipAll
			}
		}
		return err
	})
	if err == nil && found == "" {
		err = fmt.Errorf("%s holds no %s*: remove that folder and try again", dir, prefix)
	}
	return found, err
}

// CLIConfig installs providers, and returns a CLI configuration under which
// init finds them and no others.
func CLIConfig(providers []Provider) (string, error) {
	var mirrors []string
	for _, p := range providers {
		mirror, _, err := p.Install()
		if err != nil {
			return "", err
		}
		mirrors = append(mirrors, fmt.Sprintf("  filesystem_mirror {\n    path = %q\n  }\n", mirror))
	}
	if len(mirrors) == 0 {
		// An empty block would leave the registry as the way to install.
		empty := inTools("mirrors", "empty")
		if err := os.MkdirAll(empty, 0o755); err != nil {
			return "", err
		}
		mirrors = []string{fmt.Sprintf("  filesystem_mirror {\n    path = %q\n  }\n", empty)}
	}
	slices.Sort(mirrors)
	return "provider_installation {\n" + strings.Join(slices.Compact(mirrors), "") + "}\n", nil
}
