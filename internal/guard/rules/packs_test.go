package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/tf/schema"
	"github.com/steadyplan/steadyplan/test/testkit/hclvalue"
)

// rkeCluster holds the parts of rke_cluster that the pack names. No binary of the
// provider is at hand for tests, so the names are taken from its public source
// and, for enable_cri_dockerd, from the pull request that added it.
func rkeCluster() *schema.Block {
	block := &schema.Block{
		Attributes: attributes{
			"cert_dir":     optional(cty.String),
			"cluster_name": optional(cty.String),
			"addons":       optional(cty.String),
		},
		Blocks: blocks{
			"nodes": nested(schema.List, attributes{"address": optional(cty.String)}),
			"private_registries": nested(
				schema.List,
				attributes{"url": optional(cty.String), "user": optional(cty.String), "is_default": optional(cty.Bool)},
			),
			"restore": nested(schema.List, attributes{"restore": optional(cty.Bool)}),
			"rotate_certificates": nested(
				schema.List,
				attributes{"ca_certificates": optional(cty.Bool), "services": optional(cty.List(cty.String))},
			),
			"upgrade_strategy": nested(schema.List, attributes{"drain": optional(cty.Bool)}),
		},
	}
	for _, name := range strings.Fields("custom_certs dind enable_cri_dockerd ignore_docker_version") {
		block.Attributes[name] = optional(cty.Bool)
	}
	for _, name := range strings.Fields(`api_server_url ca_crt certificates client_cert client_key 
control_plane_hosts etcd_hosts
		internal_kube_config_yaml kube_config_yaml rke_cluster_yaml rke_state running_system_images worker_hosts`) {
		block.Attributes[name] = computed(cty.String)
	}
	return block
}

func widened(t *testing.T, provider, resourceType string, change rules.Change) []string {
	var names []string
	for _, r := range mustParse(t, "").For("registry.opentofu.org/"+provider, resourceType) {
		if r.Applies(change) {
			names = append(names, strings.Fields(spell(r.Targets(change)))...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func TestRKEPack(t *testing.T) {
	const ordinary = "certificates client_cert internal_kube_config_yaml kube_config_yaml rke_state "
	block := rkeCluster()
	for _, c := range []struct{ name, standing, before, after, want string }{
		{"ordinary update", ``, ``, `addons="a"`, ordinary},
		{"custom certificates", `custom_certs=true,`, ``, `addons="a"`, ""},
		{"custom certificates, renamed", `custom_certs=true,`, ``, `cluster_name="a"`, "internal_kube_config_yaml"},
		{"new certificate directory", `custom_certs=true,`, ``, `cert_dir="a"`, ordinary + "ca_crt client_key"},
		{"unused certificate directory", ``, ``, `cert_dir="a"`, ordinary},
		{"switch to custom certificates", ``, ``, `custom_certs=true`, ordinary + "ca_crt client_key"},
		{"services rotate", `rotate_certificates=[{services=["etcd"]}],`, ``, `addons="a"`, "certificates rke_state"},
		{"all rotate", `rotate_certificates=[{}],`, ``, `addons="a"`, ordinary + "client_key"},
		{"the CA rotates", `rotate_certificates=[{services=["etcd"],ca_certificates=true}],`, ``, `addons="a"`,
			ordinary + "ca_crt client_key"},
		{"restore", `restore=[{restore=true}],`, ``, `addons="a"`, ordinary + "ca_crt client_key"},
		{"restore is off", `restore=[{restore=false}],`, ``, `addons="a"`, ordinary},
		{"upgrade strategy", ``, ``, `upgrade_strategy=[{}]`, ordinary + "rke_cluster_yaml"},
		{"nodes reordered", ``, `nodes=[{address="a"},{address="b"}]`, `nodes=[{address="b"},{address="a"}]`,
			ordinary + "rke_cluster_yaml api_server_url control_plane_hosts etcd_hosts worker_hosts"},
		{"default registry", ``, `private_registries=[{url="a",is_default=true}]`,
			`private_registries=[{url="b",is_default=true}]`, ordinary + "running_system_images"},
		{"another registry", ``, `private_registries=[{url="a"}]`, `private_registries=[{url="b"}]`, ordinary},
	} {
		got := widened(t, "rancher/rke", "rke_cluster", update(t, block, c.standing+c.before, c.standing+c.after, ""))
		if want := slices.Sorted(slices.Values(strings.Fields(c.want))); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", c.name, got, want)
		}
	}
	for _, r := range mustParse(t, "").For("registry.terraform.io/rancher/rke", "rke_cluster") {
		for _, problem := range r.CheckWithin(1, []string{"rke_cluster"}, func(string) *schema.Block { return block }) {
			t.Error(problem)
		}
	}
}

func TestTagsAllFollowsTheProvidersConfiguration(t *testing.T) {
	tags := cty.Map(cty.String)
	provider := &schema.Block{
		Attributes: attributes{"region": optional(cty.String)},
		Blocks: blocks{
			"default_tags": nested(schema.List, attributes{"tags": optional(tags)}),
			"ignore_tags":  nested(schema.List, attributes{"keys": optional(cty.Set(cty.String))}),
		},
	}
	change := update(t, &schema.Block{Attributes: attributes{"tags_all": computed(tags)}}, ``, ``, "")
	if got := widened(t, "hashicorp/aws", "aws_vpc", change); len(got) > 0 {
		t.Errorf("without a provider configuration: %v", got)
	}
	for config, want := range map[string]string{
		`default_tags=[{tags={a=U}}]`: "tags_all", `default_tags=U`: "tags_all", `ignore_tags=[{keys=[U]}]`: "tags_all",
		`default_tags=[{tags={a="1"}}], region=U`: "",
	} {
		change.ProviderConfig = hclvalue.Object(t, provider, config)
		if got := strings.Join(widened(t, "hashicorp/aws", "aws_vpc", change), " "); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestBuiltinRulesGiveReasonsAndOnlyOneWidensANoOp(t *testing.T) {
	for _, r := range mustParse(t, "").All() {
		if r.Reason == "" || !r.IsBuiltin() || r.OnUnknownProvider() != (r.Name == "aws/provider-tags") {
			t.Errorf("%+v", r)
		}
	}
}

func TestManifestRulesWidenOnlyWhatKubernetesRewrites(t *testing.T) {
	block := &schema.Block{Attributes: attributes{
		"manifest": optional(cty.DynamicPseudoType), "object": computed(cty.DynamicPseudoType),
	}}
	const pod = `spec={hostNetwork=false, hostPID=true, containers=[{
		resources={requests={cpu="0.5", memory="1000Mi"}, limits={cpu="2000m", memory="1024Mi"}}
		securityContext={privileged=false}, livenessProbe={initialDelaySeconds=0}}]}`
	const inPod = "object.spec.containers[0]."
	for manifest, want := range map[string][]string{
		`apiVersion="v1", kind="Pod",` + pod: {
			inPod + "livenessProbe.initialDelaySeconds", inPod + "resources.limits.cpu",
			inPod + "resources.limits.memory", inPod + "resources.requests.cpu", "object.spec.hostNetwork",
		},
		`apiVersion="example.com/v1", kind="Pod",` + pod:          nil,
		`apiVersion="v1", kind="ConfigMap", data={cpu="0.5"}`:     nil,
		`apiVersion="v1", kind="Secret", data={a="YQ=="}`:         nil,
		`apiVersion="v1", kind="Secret", stringData={a="secret"}`: {"object.stringData"},
	} {
		config := "manifest={" + manifest + "}"
		change := update(t, block, ``, config, config+", object={"+manifest+"}")
		if got := widened(t, "hashicorp/kubernetes", "kubernetes_manifest", change); !slices.Equal(got, want) {
			t.Errorf("%.40s:\n got %v\nwant %v", manifest, got, want)
		}
	}
}

func TestHelmManifestFollowsUnknownArguments(t *testing.T) {
	block := &schema.Block{Attributes: attributes{
		"values": optional(cty.List(cty.String)), "timeout": optional(cty.Number),
		"manifest": computed(cty.String), "resources": computed(cty.Map(cty.String)),
	}}
	const rendered = `, manifest="{}", resources={a="{}"}`
	for _, c := range []struct{ name, config, computed, want string }{
		{"an unknown document", `values=["a: 1", U]`, rendered, "manifest resources"},
		{"known values", `values=["a: 1"], timeout=U`, rendered, ""},
		{"without the experiment", `values=[U]`, ``, ""},
	} {
		change := update(t, block, ``, c.config, c.config+c.computed)
		if got := strings.Join(widened(t, "hashicorp/helm", "helm_release", change), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestKubernetesVersionFollowsAllButSteeringArguments(t *testing.T) {
	block := &schema.Block{
		Attributes: attributes{"wait_for_rollout": optional(cty.Bool), "not_invented_yet": optional(cty.String)},
		Blocks:     blocks{"metadata": nested(schema.List, attributes{"resource_version": computed(cty.String)})},
	}
	const metadata, version = `metadata=[{resource_version="1"}],`, "metadata[0].resource_version"
	for config, want := range map[string]string{
		`not_invented_yet="a"`:                        version,
		`not_invented_yet="a", wait_for_rollout=true`: version,
		`wait_for_rollout=true`:                       "",
	} {
		change := update(t, block, metadata, `metadata=[{}],`+config, metadata+config)
		if got := strings.Join(widened(t, "hashicorp/kubernetes", "kubernetes_any", change), " "); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}
