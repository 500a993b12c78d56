package plan

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/steadyplan/steadyplan/internal/tf/protomsg"
	"github.com/steadyplan/steadyplan/internal/tf/untyped"
)

// File is what a plan file holds and "show -json" does not tell.
type File struct {
	Targets, Excludes []string
	// OnlyDestroysOrRefreshes marks a plan made with -destroy or -refresh-only.
	OnlyDestroysOrRefreshes bool

	archive *zip.Reader
}

// A plan file is a zip archive. These are its entries.
const (
	planEntry    = "tfplan"
	stateEntry   = "tfstate"
	configPrefix = "tfconfig/m-"
)

// knownFormat is the version of the protobuf message that every engine since Terraform 0.12 writes.
// The format is no published interface, so a test holds this reader against each engine's own account.
const knownFormat = 3

// The fields of the plan.
const (
	planFormat      = 1
	planVariables   = 2
	planChanges     = 3
	planOutputs     = 4
	planTargets     = 5
	planExcludes    = 6 // OpenTofu only
	planVersion     = 14
	planMode        = 17
	planTimestamp   = 21
	planInvocations = 30 // Terraform only
)

// The fields of the messages within it.
const (
	resourceDeposed         = 7
	resourceProvider        = 8
	resourceChange          = 9
	resourceReason          = 12
	resourceAddress         = 13
	resourcePreviousAddress = 14

	changeAction    = 1
	changeValues    = 2
	changeSensitive = 3 // in the value before
	changeImporting = 5

	outputChange      = 2
	importingID       = 1
	invocationAddress = 1
	pathSteps         = 1
	stepAttribute     = 1
	stepKey           = 2
	valueMsgpack      = 1
	entryKey          = 1
	entryValue        = 2
)

var (
	fileActions = map[int]Action{
		0: NoOp, 1: Create, 2: Read, 3: Update, 5: Delete, 6: DeleteThenCreate, 7: CreateThenDelete,
		8: Forget, 9: ForgetAndCreate, // create, then forget
		10: ForgetAndCreate, // forget, then create: OpenTofu 1.12
	}
	fileReasons = map[int]Reason{1: Tainted, 2: ByRequest, 9: ByTriggers}
)

var errFormat = errors.New("the plan file is in a format that is not known")

// Parse reads the content of a plan file. It fails on one that is encrypted, or that stands for a remote run.
func Parse(content []byte) (*Plan, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	message, err := fs.ReadFile(archive, planEntry)
	if err != nil {
		return nil, err
	}
	p, err := decode(message)
	if err != nil {
		return nil, err
	}
	p.File.archive = archive
	return p, nil
}

func decode(message protomsg.Message) (*Plan, error) {
	if message.WellFormed() != nil || message.Int(planFormat) != knownFormat {
		return nil, errFormat
	}
	p := &Plan{
		EngineVersion: message.Text(planVersion),
		Variables:     map[string]json.RawMessage{},
		File: &File{
			Targets:                 texts(message.Repeated(planTargets)),
			Excludes:                texts(message.Repeated(planExcludes)),
			OnlyDestroysOrRefreshes: message.Int(planMode) != 0,
		},
	}
	p.Made, _ = time.Parse(time.RFC3339, message.Text(planTimestamp)) // older engines write none
	for _, resource := range message.Repeated(planChanges) {
		err := p.add(decodeChange(resource), resource.Text(resourceAddress), resource.Text(resourcePreviousAddress))
		if err != nil {
			return nil, errFormat
		}
	}
	for _, output := range message.Repeated(planOutputs) {
		if actionOf(output.Bytes(outputChange)) != NoOp {
			p.ChangesOutputs = true
		}
	}
	for _, invocation := range message.Repeated(planInvocations) {
		p.Invocations = append(p.Invocations, invocation.Text(invocationAddress))
	}
	for _, entry := range message.Repeated(planVariables) {
		name := entry.Text(entryKey)
		text, err := variableJSON(entry.Bytes(entryValue).Bytes(valueMsgpack))
		if err != nil {
			return nil, fmt.Errorf("the value of var.%s: %w", name, errFormat)
		}
		p.Variables[name] = text
	}
	return p, nil
}

func decodeChange(resource protomsg.Message) *Change {
	change := resource.Bytes(resourceChange)
	c := &Change{
		Deposed:  resource.Text(resourceDeposed),
		Provider: providerSource(resource.Text(resourceProvider)),
		Action:   actionOf(change),
		Reason:   fileReasons[resource.Int(resourceReason)],
		Imports:  change.Has(changeImporting),
		ImportID: change.Bytes(changeImporting).Text(importingID),
	}
	for _, path := range change.Repeated(changeSensitive) {
		c.Sensitive = append(c.Sensitive, decodePath(path))
	}
	// The file holds only the values that the action needs: one or two.
	sides := change.Repeated(changeValues)
	if len(sides) == 0 {
		return c
	}
	if c.Action != Create {
		c.Before = untyped.FromMsgpack(sides[0].Bytes(valueMsgpack))
	}
	if c.Action != Delete && c.Action != Forget {
		c.After = untyped.FromMsgpack(sides[len(sides)-1].Bytes(valueMsgpack))
	}
	return c
}

// decodePath ends a path early at a step that it cannot read, so that it covers more and never less.
func decodePath(encoded protomsg.Message) cty.Path {
	var path cty.Path
	for _, step := range encoded.Repeated(pathSteps) {
		if step.Has(stepAttribute) {
			path = path.GetAttr(step.Text(stepAttribute))
			continue
		}
		key := untyped.FromMsgpack(step.Bytes(stepKey).Bytes(valueMsgpack)).Cty()
		if key.Type() != cty.String && key.Type() != cty.Number {
			break
		}
		path = path.Index(key)
	}
	return path
}

func actionOf(change protomsg.Message) Action {
	action, known := fileActions[change.Int(changeAction)]
	if !known {
		return Other
	}
	return action
}

// providerSource takes the source address out of module.m.provider["SOURCE"].alias.
func providerSource(configuration string) string {
	_, rest, _ := strings.Cut(configuration, `provider["`)
	source, _, _ := strings.Cut(rest, `"]`)
	return source
}

func variableJSON(packed []byte) (text json.RawMessage, err error) {
	if len(packed) == 0 {
		return json.RawMessage("null"), nil
	}
	defer func() {
		if recover() != nil { // go-cty panics on some malformed values
			err = errFormat
		}
	}()
	value, err := msgpack.Unmarshal(packed, cty.DynamicPseudoType)
	if err != nil {
		return nil, err
	}
	return ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
}

func texts(messages []protomsg.Message) []string {
	var all []string
	for _, message := range messages {
		all = append(all, string(message))
	}
	return all
}

// Snapshot is the state and the configuration that a plan was made from.
type Snapshot struct {
	// Lineage names the state. It is empty if there was none.
	Lineage string
	// Config holds a digest of each configuration file, by its module and name: "/main.tf" or "net/main.tf".
	Config map[string][sha256.Size]byte
}

// Snapshot reads the snapshot in the file.
func (f *File) Snapshot() (*Snapshot, error) {
	archive := f.archive
	text, err := fs.ReadFile(archive, stateEntry)
	if err != nil {
		return nil, err
	}
	var state struct{ Lineage string }
	if json.Unmarshal(text, &state) != nil {
		return nil, errFormat
	}
	snapshot := &Snapshot{Lineage: state.Lineage, Config: map[string][sha256.Size]byte{}}
	for _, entry := range archive.File {
		file, isConfig := strings.CutPrefix(entry.Name, configPrefix)
		if !isConfig {
			continue
		}
		source, err := fs.ReadFile(archive, entry.Name)
		if err != nil {
			return nil, err
		}
		// Git may check the same file out with other line ends.
		snapshot.Config[file] = sha256.Sum256([]byte(strings.ReplaceAll(string(source), "\r\n", "\n")))
	}
	return snapshot, nil
}
