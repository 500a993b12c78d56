// Command install fetches the engines, providers and servers that tests need,
// so that the tests themselves can run without a network.
package main

import (
	"errors"
	"flag"
	"log"

	"github.com/steadyplan/steadyplan/test/testkit/toolbox"
)

func main() {
	field := flag.Bool("field", false, "add the cloud providers, moto and kube-apiserver")
	flag.Parse()
	log.SetFlags(0)

	switch err := install(*field); {
	case errors.Is(err, toolbox.ErrNoEngine) && !*field:
		log.Printf("%v.\nTests that need an engine will be skipped.", err)
	case err != nil:
		log.Fatal(err)
	}
}

func install(field bool) error {
	if _, err := toolbox.FirstEngine(toolbox.SelectedEngines()...); err != nil {
		return err
	}
	for _, name := range toolbox.SelectedEngines() {
		if _, err := toolbox.FindEngine(name); errors.Is(err, toolbox.ErrNoEngine) {
			log.Printf("%s is not on PATH: its tests will be skipped.", name)
		} else if err != nil {
			return err
		}
	}
	for _, p := range toolbox.Providers {
		if p.Origin == toolbox.Released || p.Origin == toolbox.Cloud && field {
			if _, _, err := p.Install(); err != nil {
				return err
			}
		}
	}
	for name, install := range map[string]func() (string, error){
		"Terragrunt": toolbox.Terragrunt, "mise": toolbox.Mise, "actionlint": toolbox.Actionlint,
	} {
		if _, err := install(); errors.Is(err, toolbox.ErrNoConda) {
			log.Printf("%v: the tests that need %s will be skipped.", err, name)
		} else if err != nil {
			return err
		}
	}
	if !field {
		return nil
	}
	_, motoErr := toolbox.Moto()
	_, kubeErr := toolbox.Kubernetes()
	return errors.Join(motoErr, kubeErr)
}
