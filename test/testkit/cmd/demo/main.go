// Command demo applies configurations in examples/ twice, in temporary
// copies: with the plain engine, which must fail, and with steadyplan, which
// must succeed.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

type example struct {
	dir, title, runsOn string
	// change, if set, makes this an update: a first apply comes before it.
	change []string
	// stages says that the plain engine cannot even plan it, and that steadyplan needs -stages.
	stages bool
}

const realProvider = "the official rancher2 provider, against a stand-in for the Rancher API"

var examples = []example{
	{dir: "s3-endpoint", title: "An etcd S3 endpoint that is created in the same run", runsOn: realProvider},
	{
		dir: "harvester-config", title: "A Harvester cloud-provider config passed through jsonencode",
		runsOn: realProvider,
	},
	{
		dir: "rke-certificate", title: "An RKE admin certificate that an update signs again",
		runsOn: "a STAND-IN provider that imitates this fault of the RKE provider",
		change: []string{"-var", "backups=true"},
	},
	{
		dir: "cluster-and-nodes", title: "A cluster, and a config map on it for each node, in one command",
		runsOn: realProvider, stages: true,
	},
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := demo(ctx)
	stop()
	if err != nil {
		log.Fatalf("demo: %v", err)
	}
}

func demo(ctx context.Context) error {
	fmt.Println("Setting up in .tools/ (the first time takes a few minutes).")
	engine, err := toolbox.FirstEngine(toolbox.SelectedEngines()...)
	if err != nil {
		return err
	}
	steadyplan, err := toolbox.Build("./cmd/steadyplan", false)
	if err != nil {
		return err
	}
	for i, e := range examples {
		fmt.Printf("\n%d. %s (examples/%s)\n   Runs on %s.\n", i+1, e.title, e.dir, e.runsOn)
		if err := e.failsPlain(ctx, engine); err != nil {
			return fmt.Errorf("%s: %w", e.dir, err)
		}
		if err := e.succeedsGuarded(ctx, engine, steadyplan); err != nil {
			return fmt.Errorf("%s: %w", e.dir, err)
		}
	}
	fmt.Printf("\nAll %d examples failed with the plain engine, and applied with steadyplan.\n", len(examples))
	return nil
}

var finalPlanError = regexp.MustCompile(
	`(Error: Provider produced inconsistent final plan) When expanding the plan for (\S+) .*? new value for (\S+): `)

var forEachError = regexp.MustCompile(`(Error: Invalid for_each argument) on (\S+)( line \d+)`)

func (e example) failsPlain(ctx context.Context, engine toolbox.Engine) error {
	applied, err := e.apply(ctx, engine, engine.Path, e.change)
	if err != nil {
		return err
	}
	fault := finalPlanError
	if e.stages {
		fault = forEachError
	}
	found := fault.FindStringSubmatch(strings.Join(strings.Fields(applied.stderr), " "))
	if applied.ok || found == nil {
		return errors.New("the plain engine did not show the fault:\n" + applied.stdout + applied.stderr)
	}
	show(engine.Path, e.change, found[1]+"\n  at "+found[2]+found[3])
	return nil
}

var applyComplete = regexp.MustCompile(`Apply complete!.*`)

func (e example) succeedsGuarded(ctx context.Context, engine toolbox.Engine, steadyplan string) error {
	flags := e.change
	if e.stages {
		flags = append([]string{"-stages"}, flags...)
	}
	applied, err := e.apply(ctx, engine, steadyplan, flags)
	if err != nil {
		return err
	}
	complete := strings.Join(applyComplete.FindAllString(applied.stdout, -1), "\n")
	if !applied.ok || complete == "" {
		return errors.New("steadyplan did not apply it:\n" + applied.stdout + applied.stderr)
	}
	show(steadyplan, flags, complete+"\n"+strings.TrimSpace(applied.stderr))
	return nil
}

func show(program string, flags []string, output string) {
	fmt.Printf("\n   $ %s\n", strings.Join(append([]string{filepath.Base(program), "apply"}, flags...), " "))
	for line := range strings.SplitSeq(strings.TrimSpace(output), "\n") {
		fmt.Println(strings.TrimRight("   "+line, " "))
	}
}
