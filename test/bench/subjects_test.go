//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/testkit"
	"github.com/steadyplan/steadyplan/test/testkit/rancher"
)

// subject is something to measure.
type subject struct {
	name string
	// config is its folder in testdata.
	config string
	// size is what the scale multiplies: resources, aliases or megabytes.
	size int
	// rounds is the number of plans of each kind: more where one is short and noisy.
	rounds int
	// latency is added to each request to Rancher, once the subject is prepared.
	latency time.Duration
	// prepare starts the servers, runs init, and makes the files and state to start from.
	prepare func(*site)
}

const slowServer = 50 * time.Millisecond

var subjects = []subject{
	{name: "aws", config: "aws", size: 20, rounds: 5, prepare: withQueues},
	{name: "one-cluster", config: "fleet", size: 1, rounds: 15, prepare: withClusters},
	{name: "fleet", config: "fleet", size: 200, rounds: 5, prepare: withClusters},
	{name: "shapes", config: "shapes", size: 200, rounds: 5, prepare: withClusters},
	{name: "slow-shapes", config: "shapes", size: 200, rounds: 3, prepare: withClusters, latency: slowServer},
	{name: "no-change", config: "large-state", size: 5000, rounds: 3, prepare: withLargeState(0)},
	{name: "one-change", config: "large-state", size: 5000, rounds: 3, prepare: withLargeState(1)},
	{name: "aliases", config: "aliases", size: 30, rounds: 5, prepare: withAliases},
	{name: "manifest", config: "manifest", size: 10, rounds: 3, prepare: withManifest},
	{name: "rehearsed", config: "rehearsed", size: 20, rounds: 7, prepare: withReaders},
	{name: "slow-rehearsed", config: "rehearsed", size: 20, rounds: 5, prepare: withReaders, latency: slowServer},
}

// site is a subject's workspace, ready for the command to be measured.
type site struct {
	*testkit.Workspace
	b       *testing.B
	command string // plan or apply
	size    int
	rancher *rancher.StandIn // nil for a subject without one
}

// newSite prepares a subject. Sites that are given one cache share their schemas.
func (s subject) newSite(b *testing.B, command, cache string) *site {
	b.Helper()
	w := testkit.NewWorkspace(b, testkit.ReadFiles(b, filepath.Join("testdata", s.config)))
	prepared := &site{Workspace: w, b: b, command: command, size: s.size}
	w.Setenv("STEADYPLAN_CACHE_DIR", cache)
	w.Setenv("TF_VAR_size", strconv.Itoa(prepared.size))
	if settings := os.Getenv("STEADYPLAN_BENCH_SETTINGS"); settings != "" {
		w.Write(".steadyplan.hcl", settings+"\n")
	}
	s.prepare(prepared)
	if s.latency > 0 {
		prepared.rancher.SetLatency(s.latency)
	}
	testkit.Steadyplan(b) // built before the clock starts
	return prepared
}

// setting returns the number in STEADYPLAN_BENCH_name.
func setting(b *testing.B, name string, usual int) int {
	b.Helper()
	text := os.Getenv("STEADYPLAN_BENCH_" + name)
	if text == "" {
		return usual
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		b.Fatalf("%s is %q: want a whole number from 1 up", name, text)
	}
	return number
}

func withQueues(s *site) {
	if s.command == "apply" {
		s.ServeAWS()
		// The provider waits half a minute for each queue to settle.
		s.Setenv("TF_CLI_ARGS_apply", fmt.Sprint("-parallelism=", s.size))
	}
	s.Init()
}

func withClusters(s *site) {
	store, err := os.ReadFile("testdata/store.tf")
	if err != nil {
		s.b.Fatal(err)
	}
	s.Write("store.tf", string(store))
	s.Setenv("TF_VAR_fault", strconv.FormatBool(s.command == "plan"))
	s.rancher = s.ServeRancher()
	s.Init()
}

func withManifest(s *site) {
	var manifest strings.Builder
	for i := 0; manifest.Len() < s.size<<20; i++ {
		fmt.Fprintf(&manifest, "---\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: team-%d\n", i)
	}
	s.Write("manifest.yaml", manifest.String())
	s.Init()
}

func withAliases(s *site) {
	const alias = `
provider "rancher2" {
  alias     = "team%[1]d"
  api_url   = "http://%[2]s"
  token_key = "token-team%[1]d:not-a-secret"
}

resource "rancher2_config_map_v2" "team%[1]d" {
  provider   = rancher2.team%[1]d
  cluster_id = "local"
  name       = "team%[1]d"
  data       = { colour = "blue" }
}
`
	var config strings.Builder
	for i := range s.size {
		fmt.Fprintf(&config, alias, i, testkit.RancherAddress)
	}
	s.Write("aliases.tf", config.String())
	s.rancher = s.ServeRancher()
	s.Init()
}

func withReaders(s *site) {
	s.rancher = s.ServeRancher()
	s.Init()
	s.Plain("apply", "-auto-approve", "-parallelism=100", "-var=step=1").OK()
}

// withLargeState writes the state, since the time that an apply takes to make it
// grows with the square of its size. So does the engine's plan with the size of one
// block, which is why there are many.
func withLargeState(changes int) func(*site) {
	const (
		perBlock = 100
		block    = `
resource "null_resource" "block%d" {
  count    = %d
  triggers = { index = count.index < %d ? "changed" : %d + count.index }
}
`
		instance = `{"index_key": %[1]d, "attributes": {"id": "%[2]d", "triggers": {"index": "%[2]d"}}}`
		resource = `{"mode": "managed", "type": "null_resource", "name": "block%d",
			"provider": "provider[\"%s/hashicorp/null\"]", "instances": [%s]}`
		state = `{"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "bench", "resources": [%s]}`
	)
	return func(s *site) {
		var config strings.Builder
		var resources []string
		changesLeft := changes
		for first := 0; first < s.size; first += perBlock {
			instances := make([]string, min(perBlock, s.size-first))
			for i := range instances {
				instances[i] = fmt.Sprintf(instance, i, first+i)
			}
			fmt.Fprintf(&config, block, first, len(instances), changesLeft, first)
			changesLeft = 0
			resources = append(resources,
				fmt.Sprintf(resource, first, s.Engine.Registry(), strings.Join(instances, ",\n")))
		}
		s.Write("blocks.tf", config.String())
		s.Write("terraform.tfstate", fmt.Sprintf(state, strings.Join(resources, ",\n")))
		s.Init()
	}
}
