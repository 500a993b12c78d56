// Package draft makes up configurations and states that a provider accepts. It
// starts from the schema, and learns the rest from the provider's refusals:
// enumerations, ranges, formats, conflicts and arguments that go together.
//
// Package search calls it. It sends only known values, and looks for no fault.
// Its choices depend on the seed and the provider's answers alone.
package draft

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/probe/ask"
	"github.com/steadyplan/steadyplan/internal/probe/driver"
	"github.com/steadyplan/steadyplan/internal/probe/scenario"
)

// Options say what a Builder works with. All are required.
type Options struct {
	Client *ask.Client
	Root   *scenario.Slot
	Seed   uint64
	// Spent reports whether guessing in the dark has to end.
	Spent func() bool
	// OnCrash is told of a configuration that killed the provider.
	OnCrash func(scenario.Config, *driver.CrashError)
}

// Builder makes the configurations of one resource type, and remembers what it
// learns. It never edits a configuration that it is given.
type Builder struct {
	Options
	guesser *guesser
	// readOnly holds the patterns of arguments that only the schema calls settable.
	readOnly map[string]bool
	// givenUp holds the roles for which a batch found no value.
	givenUp map[string]bool

	states map[ask.Digest]state
	// stateValues holds the strings that the provider accepts in computed attributes, by name.
	stateValues  map[string]cty.Value
	stateRefusal string
}

// NewBuilder returns a builder that knows nothing yet.
func NewBuilder(options Options) *Builder {
	return &Builder{
		Options: options, guesser: newGuesser(options.Seed), readOnly: map[string]bool{}, givenUp: map[string]bool{},
		states: map[ask.Digest]state{}, stateValues: map[string]cty.Value{},
	}
}

// IsReadOnly reports whether the provider has said that an argument cannot be set.
func (b *Builder) IsReadOnly(slot *scenario.Slot) bool { return b.readOnly[slot.Pattern()] }

// GaveUpOn reports whether a batch has given up on an argument, or on a copy of it.
func (b *Builder) GaveUpOn(slot *scenario.Slot) bool { return b.givenUp[slot.Role()] }

func (b *Builder) encode(config scenario.Config) ask.Input {
	return b.Client.Encode(config.Value(b.Root, nil))
}

// check validates a configuration and, if it is valid, plans its creation.
func (b *Builder) check(config scenario.Config) (answer *ask.Answer, planned bool) {
	encoded := b.encode(config)
	if validation := b.Client.Validate(encoded); !validation.OK() {
		return validation, false
	}
	return b.Client.Plan(b.Client.Absent(), encoded), true
}
