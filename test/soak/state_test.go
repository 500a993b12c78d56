package soak

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
)

// state is a state file, or one scenario's part of one. The test providers keep
// nothing anywhere else, so with its files, parts can be put together at will.
type state struct {
	Version          int                        `json:"version"`
	TerraformVersion string                     `json:"terraform_version"`
	Serial           int                        `json:"serial"`
	Lineage          string                     `json:"lineage"`
	Outputs          map[string]json.RawMessage `json:"outputs"`
	Resources        []storedResource           `json:"resources"`

	// files holds what each local_file has written, by path.
	files map[string]string
}

type storedResource struct {
	Module    string           `json:"module,omitempty"`
	Mode      string           `json:"mode"`
	Type      string           `json:"type"`
	Name      string           `json:"name"`
	Provider  string           `json:"provider"`
	Instances []map[string]any `json:"instances"`
}

func joinStates(parts []state) state {
	whole := state{Version: 4, TerraformVersion: "1.5.0", Serial: 1, Lineage: "soak"}
	whole.Outputs = map[string]json.RawMessage{}
	for _, part := range parts {
		whole.Resources = append(whole.Resources, part.Resources...)
		maps.Copy(whole.Outputs, part.Outputs)
	}
	return whole
}

func (s state) partOf(seed int) state {
	part := state{Outputs: map[string]json.RawMessage{}, files: ownedBy(seed, s.files)}
	for _, resource := range s.Resources {
		if scenario.OwnerOf(resource.Name).Seed == seed {
			part.Resources = append(part.Resources, resource)
		}
	}
	for name, output := range s.Outputs {
		if scenario.OwnerOf(name).Seed == seed {
			part.Outputs[name] = output
		}
	}
	return part
}

// objects returns each instance, output and file by address, as text that is equal
// for equal objects.
func (s state) objects() map[string]string {
	objects := map[string]string{}
	for _, resource := range s.Resources {
		for _, instance := range resource.Instances {
			objects[resource.address(instance)] = resource.describe(instance)
		}
	}
	for name, output := range s.Outputs {
		objects["output."+name] = oneLine(asJSON(output)) // the engines lay it out differently
	}
	for path, content := range s.files {
		objects[path] = "a file with " + content
	}
	return objects
}

func (r storedResource) address(instance map[string]any) string {
	address := r.Type + "." + r.Name
	if r.Mode == "data" {
		address = "data." + address
	}
	if r.Module != "" {
		address = r.Module + "." + address
	}
	if key, ok := instance["index_key"]; ok {
		address += fmt.Sprintf("[%#v]", key)
	}
	return address
}

func (r storedResource) describe(instance map[string]any) string {
	attributes, _ := instance["attributes"].(map[string]any)
	if r.Type == "terraform_data" {
		attributes = maps.Clone(attributes)
		delete(attributes, "id") // drawn at random
	}
	return fmt.Sprint(attributes, " status=", instance["status"], " private=", instance["private"])
}

// attributes returns each instance's attributes by address.
func (s state) attributes() map[string]any {
	attributes := map[string]any{}
	for _, resource := range s.Resources {
		for _, instance := range resource.Instances {
			attributes[resource.address(instance)] = instance["attributes"]
		}
	}
	return attributes
}
