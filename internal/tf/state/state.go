// Package state is a state file: the objects that exist, by address.
//
// A run reads it once, after an apply, to learn what was done. The package runs no engine and
// knows no schema. A State holds secrets.
package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// State holds the objects of managed resources.
type State struct {
	Objects []Object
}

// Object is one object in the state.
type Object struct {
	Address addr.Resource
	// Deposed is the key of an old object that a replacement has set aside, or empty.
	Deposed string
	Tainted bool
	Value   untyped.Value
}

// knownFormat is what every engine since Terraform 0.12 writes.
const knownFormat = 4

type stateFile struct {
	Version   int
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key             json.RawMessage `json:"index_key"`
			Status, Deposed string
			Attributes      json.RawMessage
		}
	}
}

// errFormat stands in for the decoder's errors, which may quote a value.
var errFormat = errors.New("the state is encrypted, or in a format that is not known")

// Parse reads a state file, or the output of "state pull". No text at all is an empty state.
func Parse(text []byte) (*State, error) {
	s := &State{}
	if len(bytes.TrimSpace(text)) == 0 {
		return s, nil
	}
	var file stateFile
	if json.NewDecoder(bytes.NewReader(text)).Decode(&file) != nil || file.Version != knownFormat {
		return nil, errFormat
	}
	for _, resource := range file.Resources {
		if resource.Mode != "managed" {
			continue
		}
		module, err := addr.ParseModule(resource.Module)
		if err != nil {
			return nil, errFormat
		}
		for _, instance := range resource.Instances {
			s.Objects = append(s.Objects, Object{
				Address: addr.Resource{
					Module: module, Type: resource.Type, Name: resource.Name, Key: key(instance.Key),
				},
				Deposed: instance.Deposed,
				Tainted: instance.Status == "tainted",
				Value:   untyped.FromJSON(instance.Attributes, nil),
			})
		}
	}
	return s, nil
}

// VersionOf returns a text that is another after each write of a state. OpenTofu leaves what it takes in clear,
// even in an encrypted file.
func VersionOf(text []byte) (string, error) {
	var file struct {
		Lineage string
		Serial  uint64
	}
	if len(bytes.TrimSpace(text)) > 0 && json.NewDecoder(bytes.NewReader(text)).Decode(&file) != nil {
		return "", errFormat
	}
	return fmt.Sprint(file.Lineage, " ", file.Serial), nil
}

func key(text json.RawMessage) addr.Key {
	var index *int
	if json.Unmarshal(text, &index) == nil && index != nil {
		return addr.IntKey(*index)
	}
	var name *string
	if json.Unmarshal(text, &name) == nil && name != nil {
		return addr.StringKey(*name)
	}
	return addr.NoKey
}
