// Package scenario makes up configurations for the soak test, writes them as
// Terraform files, and offers simpler ones to its shrinker. It runs nothing,
// and knows nothing of how steadyplan works.
//
// Every name in a scenario starts with "s" and its seed, so that several can
// share a working directory and each address or error can be traced to one.
package scenario

import (
	"fmt"
	"regexp"
	"strconv"
)

// Step is one of the three runs that a scenario goes through.
type Step string

// The steps, in their order.
const (
	Create  Step = "create"
	Update  Step = "update"
	Destroy Step = "destroy"
)

// Scenario is a configuration and its change.
type Scenario struct {
	Seed int
	// Blocks refer only to blocks before them.
	Blocks []Block
}

// The types of block that are no resource of the test providers.
const (
	builtIn        = "terraform_data"
	lookup         = "legacy_lookup"
	legacyProvider = "legacy"
	strictProvider = "strict"
	output         = "output"
	localFile      = "local_file"
)

// Block is a resource, a data source, an aliased provider or an output.
// The zero value of each field is its simplest choice.
type Block struct {
	// ID is above zero, and stays when other blocks are shrunk away.
	ID   int
	Type string

	// Value is updated in place, and is the label of a provider.
	Value Expr
	// Note is a second argument of that kind; in a nested resource it is within a block.
	Note *Expr `json:",omitempty"`
	// NoteInSet puts a nested resource's Note in an element of a set.
	NoteInSet bool `json:",omitempty"`
	// Keeper forces replacement.
	Keeper *Expr `json:",omitempty"`

	// Repeat is "count" or "for_each", with Sizes instances before and after the update.
	Repeat string `json:",omitempty"`
	Sizes  [2]int `json:",omitzero"`
	// Alike gives all the instances one name, so that their requests can be identical.
	Alike bool `json:",omitempty"`
	// Gate is read in the update by what must be known: count, for_each, or the id of an import.
	Gate *Expr `json:",omitempty"`
	// GatesCreate has the Gate read in the create too.
	GatesCreate bool `json:",omitempty"`
	// Depth is the number of modules around the resource. Repeat is then the outer module's.
	Depth int `json:",omitempty"`
	// Fate is what the update does with the block itself.
	Fate Fate `json:",omitempty"`

	// Provider, DependsOn and TriggeredBy are IDs.
	Provider    int `json:",omitempty"`
	DependsOn   int `json:",omitempty"`
	TriggeredBy int `json:",omitempty"`
	// Trigger narrows replace_triggered_by to one attribute.
	Trigger             string `json:",omitempty"`
	IgnoreChanges       string `json:",omitempty"`
	PreventDestroy      bool   `json:",omitempty"`
	CreateBeforeDestroy bool   `json:",omitempty"`

	Condition *Condition `json:",omitempty"`
	// Provisioners gives a resource one provisioner for its creation, and one for its destruction.
	Provisioners bool `json:",omitempty"`
	// Stamped puts plantimestamp() in a resource's note.
	Stamped bool `json:",omitempty"`
	// Token has a provider log in with an ephemeral token.
	Token bool `json:",omitempty"`
}

// Fate is what the update does with a block. By default it stays.
type Fate string

const (
	added    Fate = "added"
	removed  Fate = "removed"
	moved    Fate = "moved"
	imported Fate = "imported"
)

// Expr is a string: an attribute of the block From or, without one, a literal.
type Expr struct {
	From      int    `json:",omitempty"`
	Attribute string `json:",omitempty"`
	// AllInstances joins the attribute of every instance, and not only the first.
	AllInstances bool `json:",omitempty"`
	// Through is an expression around the attribute, with %s in its place.
	Through string `json:",omitempty"`
	// ViaLocal puts a local value in between.
	ViaLocal bool `json:",omitempty"`
	// Planted adds the scenario's sensitive variable to the attribute.
	Planted bool `json:",omitempty"`

	// Changes gives a literal another value in the update.
	Changes bool `json:",omitempty"`
	// FirstOnly keeps that change to the first instance.
	FirstOnly bool `json:",omitempty"`
}

// Secret is in every literal, and so must be in nothing that steadyplan reports.
const Secret = "hush"

// Changed is the value of a literal that the update has changed.
const Changed = Secret + "-2"

// Planted returns the value of the scenario's sensitive variable and of its ephemeral one. No file of the
// configuration holds it.
func (s Scenario) Planted() string { return fmt.Sprintf("planted-%d-secret", s.Seed) }

// SensitiveVariable returns the name of the variable that every scenario declares, and that needs Planted.
func (s Scenario) SensitiveVariable() string { return fmt.Sprintf("s%d_secret", s.Seed) }

// EphemeralVariable returns the name of the variable that only a scenario with a Token declares.
func (s Scenario) EphemeralVariable() string { return fmt.Sprintf("s%d_password", s.Seed) }

// ForTerraform15 returns the scenario without what Terraform 1.5 lacks.
func (s Scenario) ForTerraform15() Scenario {
	s = s.clone()
	for i := range s.Blocks {
		block := &s.Blocks[i]
		block.Token = false
		if block.Condition != nil && block.Condition.Kind == validation && block.Depth == 0 {
			block.Condition.Kind = precondition
		}
	}
	return s
}

// Owner names a block of a scenario.
type Owner struct{ Seed, ID int }

func (o Owner) String() string { return fmt.Sprintf("s%d_b%d", o.Seed, o.ID) }

var (
	ownerPattern = regexp.MustCompile(`s(\d+)_b(\d+)`)
	seedPattern  = regexp.MustCompile(`s(\d+)(?:_b\d|\.tf)`)
)

// OwnerOf returns the first block that an address or a request names, or else the zero Owner.
func OwnerOf(text string) Owner {
	match := ownerPattern.FindStringSubmatch(text)
	if match == nil {
		return Owner{}
	}
	seed, _ := strconv.Atoi(match[1])
	id, _ := strconv.Atoi(match[2])
	return Owner{seed, id}
}

// SeedOf finds the first scenario that a message names, by a block or by its file.
func SeedOf(message string) (int, bool) {
	match := seedPattern.FindStringSubmatch(message)
	if match == nil {
		return 0, false
	}
	seed, err := strconv.Atoi(match[1])
	return seed, err == nil
}

// Downstream returns the IDs of the blocks that read one of the sources,
// directly or through others.
func (s Scenario) Downstream(sources map[int]bool) map[int]bool {
	reached := map[int]bool{}
	for _, block := range s.Blocks {
		for _, id := range block.reads() {
			if sources[id] || reached[id] {
				reached[block.ID] = true
			}
		}
	}
	return reached
}

// reads lists the IDs of the blocks whose values this one uses.
func (b Block) reads() []int {
	ids := []int{b.Provider}
	b.Condition = nil // it gives the block no value
	for _, expr := range b.exprs() {
		ids = append(ids, expr.From)
	}
	return ids
}

func (b *Block) exprs() []*Expr {
	exprs := []*Expr{&b.Value}
	for _, optional := range []*Expr{b.Note, b.Keeper, b.Gate} {
		if optional != nil {
			exprs = append(exprs, optional)
		}
	}
	if b.Condition != nil {
		exprs = append(exprs, &b.Condition.Reads)
	}
	return exprs
}

func (b Block) isProvider() bool { return b.Type == legacyProvider || b.Type == strictProvider }

func (b Block) isResource() bool { return !b.isProvider() && b.Type != lookup && b.Type != output }

// existsIn tells whether the block is in the configuration at that step.
func (b Block) existsIn(step Step) bool {
	if step == Create {
		return b.Fate != added && b.Fate != imported
	}
	return b.Fate != removed
}
