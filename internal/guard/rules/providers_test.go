package rules_test

import (
	"slices"
	"testing"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit"
)

// lacks is an attribute that only a later version has.
var realProviders = []struct{ source, version, lacks string }{
	{source: "rancher/rancher2"},
	{source: "hashicorp/aws"},
	{source: "hashicorp/helm", version: "2.17.0", lacks: "resources"},
	{source: "hashicorp/helm", version: "3.1.2"},
	{source: "hashicorp/kubernetes"},
}

// All but rancher2 run under make test-field only. TestRKEPack checks rke's names.
func TestPacksFitTheRealProviders(t *testing.T) {
	for _, p := range realProviders {
		t.Run(p.source+p.version, func(t *testing.T) {
			if p.source != "rancher/rancher2" {
				testkit.Field(t)
			}
			schemas := schemasOf(t, p.source, p.version)
			configuration, err := schemas.Provider()
			if err != nil {
				t.Fatal(err)
			}
			isLacking := func(path attrpath.Path) bool { return path.String() == p.lacks }
			for _, r := range mustParse(t, "").All() {
				if r.Provider == p.source {
					r.Attributes = slices.DeleteFunc(slices.Clone(r.Attributes), isLacking)
					checkRule(t, r, schemas, configuration)
				}
			}
		})
	}
}

func TestEveryPackIsChecked(t *testing.T) {
	checked := map[string]bool{"rancher/rke": true}
	for _, p := range realProviders {
		checked[p.source] = true
	}
	for _, r := range mustParse(t, "").All() {
		if !checked[r.Provider] {
			t.Errorf("add the provider of %s to realProviders", r.Name)
		}
	}
}

// checkRule is stricter than Check for a user's rule: each named type must have
// every path, and a pattern is followed through all its types.
func checkRule(t *testing.T, r rules.Rule, schemas *provider.Schemas, configuration *schema.Block) {
	lookup := func(resourceType string) *schema.Block {
		resource, err := schemas.Resource(resourceType)
		if err != nil {
			t.Fatal(err)
		}
		return resource.Block
	}
	problems := r.CheckProviderConfig(configuration)
	for _, pattern := range r.Resources {
		r.Resources = []string{pattern}
		problems = append(problems, r.CheckWithin(len(schemas.ResourceTypes()), schemas.ResourceTypes(), lookup)...)
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}

func schemasOf(t *testing.T, source, version string) *provider.Schemas {
	process, err := provider.Start(
		t.Context(),
		provider.Command{Path: testkit.ProviderPath(t, source, version), Env: []string{"HOME=" + t.TempDir()}},
	)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Close()
	schemas, err := process.Schemas(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return schemas
}
