package addr

import (
	"cmp"
	"fmt"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// The registries that the engines assume in a source address without a host.
const (
	TerraformRegistry = "registry.terraform.io"
	TofuRegistry      = "registry.opentofu.org"
)

// Provider is a provider's source address, spelled as the engines normalise it.
// The parts that its text left out are empty.
type Provider struct {
	Host, Namespace, Type string
}

// ParseProvider reads TYPE, NAMESPACE/TYPE or HOST/NAMESPACE/TYPE.
func ParseProvider(source string) (Provider, error) {
	parsed, err := tfaddr.ParseProviderSource(source)
	if err != nil {
		return Provider{}, fmt.Errorf("%q is not a provider's address, such as NAMESPACE/NAME", source)
	}
	p := Provider{Type: parsed.Type}
	if parsed.HasKnownNamespace() {
		p.Namespace = parsed.Namespace
	}
	// The library fills in Terraform's registry, which is wrong for OpenTofu.
	if strings.Count(source, "/") == 2 {
		p.Host = parsed.Hostname.ForDisplay()
	}
	return p, nil
}

// ProviderOf is ParseProvider for a source whose faults are the engine's to
// report. Text that is no address becomes a type that no real provider has.
func ProviderOf(source string) Provider {
	p, err := ParseProvider(source)
	if err != nil {
		return Provider{Type: source}
	}
	return p
}

// String writes the parts that the address has.
func (p Provider) String() string {
	text := p.Type
	for _, part := range []string{p.Namespace, p.Host} {
		if part != "" {
			text = part + "/" + text
		}
	}
	return text
}

// In fills in what is missing, as the engine with that registry does.
func (p Provider) In(registry string) Provider {
	return Provider{Host: cmp.Or(p.Host, registry), Namespace: cmp.Or(p.Namespace, "hashicorp"), Type: p.Type}
}

// Short leaves out a public registry's host, so that the address serves both engines.
func (p Provider) Short() Provider {
	if p.Host == TerraformRegistry || p.Host == TofuRegistry {
		p.Host = ""
	}
	return p
}

// Names reports whether other has every part that p has.
func (p Provider) Names(other Provider) bool {
	sameHost := p.Host == "" || p.Host == other.Host
	sameNamespace := p.Namespace == "" || p.Namespace == other.Namespace
	return sameHost && sameNamespace && p.Type == other.Type
}

// IsBuiltinProvider reports whether a full source address names a part of the engine, as that of terraform_data does.
func IsBuiltinProvider(source string) bool { return strings.HasPrefix(source, "terraform.io/builtin/") }
