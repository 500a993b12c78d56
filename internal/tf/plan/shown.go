package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/untyped"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// shownPlan is the part of "show -json" that a Plan needs. tfjson.Plan would also decode two copies of
// the state, and round the numbers in the configuration.
type shownPlan struct {
	FormatVersion     string `json:"format_version"`
	TerraformVersion  string `json:"terraform_version"`
	Timestamp         string
	Variables         map[string]tfjson.PlanVariable
	ResourceChanges   []tfjson.ResourceChange   `json:"resource_changes"`
	OutputChanges     map[string]tfjson.Change  `json:"output_changes"`
	ActionInvocations []tfjson.ActionInvocation `json:"action_invocations"`
	Configuration     json.RawMessage
}

var (
	shownActions = map[string]Action{
		"no-op": NoOp, "create": Create, "read": Read, "update": Update, "delete": Delete, "forget": Forget,
		"delete create": DeleteThenCreate, "create delete": CreateThenDelete,
		"forget create": ForgetAndCreate, "create forget": ForgetAndCreate,
	}
	shownReasons = map[tfjson.ActionReason]Reason{
		tfjson.ActionReasonReplaceBecauseTainted: Tainted,
		tfjson.ActionReasonReplaceByRequest:      ByRequest,
		tfjson.ActionReasonReplaceByTriggers:     ByTriggers,
	}
)

// errShown stands in for the decoder's errors, which may quote a value.
var errShown = errors.New("the engine's account of the plan is in a format that is not known")

// ParseShown reads the output of "show -json".
func ParseShown(text []byte) (*Plan, error) {
	var shown shownPlan
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // a float64 would round large numbers
	if decoder.Decode(&shown) != nil || shown.FormatVersion == "" {
		return nil, errShown
	}
	p := &Plan{
		EngineVersion: shown.TerraformVersion,
		Variables:     map[string]json.RawMessage{},
		ShownConfig:   shown.Configuration,
	}
	p.Made, _ = time.Parse(time.RFC3339, shown.Timestamp) // older engines write none
	for name, variable := range shown.Variables {
		p.Variables[name] = asJSON(variable.Value)
	}
	for _, resource := range shown.ResourceChanges {
		if resource.Change == nil {
			return nil, errShown
		}
		change := &Change{
			Deposed:  resource.DeposedKey,
			Provider: resource.ProviderName,
			Action:   shownAction(resource.Change.Actions),
			Reason:   shownReasons[resource.ActionReason],
			Before:   untyped.FromJSON(asJSON(resource.Change.Before), nil),
			After:    untyped.FromJSON(asJSON(resource.Change.After), asJSON(resource.Change.AfterUnknown)),
		}
		change.Sensitive = markedPaths(untyped.FromJSON(asJSON(resource.Change.BeforeSensitive), nil).Cty(), nil)
		if importing := resource.Change.Importing; importing != nil {
			change.Imports = true
			change.ImportID = importing.ID
		}
		if p.add(change, resource.Address, resource.PreviousAddress) != nil {
			return nil, errShown
		}
	}
	for _, output := range shown.OutputChanges {
		if shownAction(output.Actions) != NoOp {
			p.ChangesOutputs = true
		}
	}
	for _, invocation := range shown.ActionInvocations {
		p.Invocations = append(p.Invocations, invocation.Address)
	}
	return p, nil
}

// markedPaths lists the places at which a value has true.
func markedPaths(marks cty.Value, at cty.Path) []cty.Path {
	if marks.RawEquals(cty.True) {
		return []cty.Path{at}
	}
	var paths []cty.Path
	for _, child := range values.Children(marks) {
		paths = append(paths, markedPaths(child.Value, values.Extend(at, child.Step))...)
	}
	return paths
}

func shownAction(actions tfjson.Actions) Action {
	var words []string
	for _, action := range actions {
		words = append(words, string(action))
	}
	action, known := shownActions[strings.Join(words, " ")]
	if !known {
		return Other
	}
	return action
}

// asJSON encodes a decoded value again, which is how a Plan keeps it.
func asJSON(decoded any) json.RawMessage {
	text, _ := json.Marshal(decoded) // what came from JSON always encodes
	return text
}
