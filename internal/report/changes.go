package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// This file words "What steadyplan changed", which a reviewer reads before approving a plan.

// Avoided is what an unknown value would have led to at a shielded reader.
type Avoided string

// What a shield avoids, as the JSON report spells it.
const (
	AvoidedUpdate      Avoided = "update"
	AvoidedReplacement Avoided = "replace"
	// AvoidedFailure is the answer of a provider that could not plan.
	AvoidedFailure Avoided = "fail"
)

// ActionChange is a resource that the guarded plan treats otherwise than the plain engine's.
type ActionChange struct {
	Address string      `json:"address"`
	Plain   plan.Action `json:"plain"`
	Guarded plan.Action `json:"guarded"`
	// SensitivityOnly marks an update that changes no value, and reaches no provider.
	SensitivityOnly bool `json:"sensitivity_only,omitempty"`
}

// Shielded is a reader of a widened value that keeps the plan which it has without steadyplan.
type Shielded struct {
	Address string `json:"address"`
	// Action is that plan, and Avoided what the unknown value would have led to.
	Action  plan.Action `json:"action"`
	Avoided Avoided     `json:"avoided"`
}

// Reader is a resource whose plan shows less than the plain engine's, because it reads a widened value.
type Reader struct {
	Address string `json:"address"`
	// Hides lists the top-level attributes whose new value no longer shows in full.
	Hides []string `json:"hides"`
}

const (
	// maxGroups limits the text to what a person reads. The JSON report has everything.
	maxGroups = 60
	// smallestFleet is how many instances of one block are counted instead of named.
	smallestFleet = 4
	maxBlocks     = 10
	maxPaths      = 20
)

// WriteChanges writes how the plan differs from the plain engine's, and nothing if it does not.
func (r Report) WriteChanges(w io.Writer, coloured bool) error {
	t := textFor(w)
	t.coloured = coloured
	t.summary(r)
	if t.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, "\n"+t.String()+"\n")
	return err
}

// summary starts with what may destroy an object.
func (t *text) summary(r Report) {
	t.foreseen(r)
	t.changes(r)
	t.stages(r.Stages)
}

func (t *text) changes(r Report) {
	groups := r.notesByAddress().fold()
	if len(groups) == 0 {
		return
	}
	t.gap()
	t.colouredLine(bold, "What steadyplan changed:")
	for _, group := range groups[:min(len(groups), maxGroups)] {
		t.line("")
		t.colouredLine(bold, "  %s", Names(countFleets(group.addresses), maxBlocks))
		for _, n := range group.notes {
			t.note(n)
		}
	}
	if rest := len(groups) - maxGroups; rest > 0 {
		t.line("")
		t.line("  And %d more. STEADYPLAN_REPORT=FILE writes them all.", rest)
	}
	if len(r.Withheld) > 0 && r.Finish == nil && r.Stages == nil {
		t.line("")
		t.line("  If a withheld value does change, the apply may stop, as it would without steadyplan.")
		t.line("  `steadyplan apply -finish` then carries on within the approved plan.")
	}
}

func (t *text) note(n note) {
	t.colouredLine(n.colour, "    %s", n.headline)
	if n.caution != "" {
		t.colouredLine(yellow, "      %s", n.caution)
	}
	t.labelled("      why:       ", n.why)
	t.labelled("      unknown:   ", n.unknown)
	t.labelled("      waits for: ", n.waitsFor)
}

// weight orders notes by how much a reviewer needs to see them.
type weight uint8

const (
	onlyWidened weight = iota
	hidesChange
	otherAction
	mayStop
	destruction
)

// note is one thing to say about a resource. Only the headline is never empty.
type note struct {
	weight            weight
	colour            colour
	headline, caution string
	// why, unknown and waitsFor lead from a repair back to its origin.
	why, unknown, waitsFor string
}

// notebook holds the notes by address.
type notebook map[string][]note

func (r Report) notesByAddress() notebook {
	n := notebook{}
	for _, change := range r.Actions {
		n[change.Address] = append(n[change.Address], change.note())
	}
	for address, causes := range r.causesByAddress() {
		for _, c := range causes {
			n[address] = append(n[address], c.note())
		}
	}
	for _, reader := range r.Readers {
		n[reader.Address] = append(n[reader.Address], note{
			weight: hidesChange, colour: yellow,
			headline: "reads a value that is now known after apply, so the plan no longer shows the new " +
				Names(reader.Hides, maxPaths) + ".",
		})
	}
	for _, shielded := range r.Shielded {
		n[shielded.Address] = append(n[shielded.Address], note{
			weight: mayStop, caution: shielded.outlook(),
			headline: "reads a value that may change, and is " + kept(shielded.Action) + ", as without steadyplan.",
		})
	}
	return n
}

func (c ActionChange) note() note {
	n, plain := note{weight: otherAction, colour: yellow}, done(c.Plain)
	switch {
	case c.Guarded.Destroys():
		n.weight, n.colour = destruction, red
	case c.Guarded == plan.Read:
		n.colour, plain = cyan, "read while planning"
	}
	n.headline = fmt.Sprintf("%s. Without steadyplan: %s.", c.outlook(), plain)
	return n
}

func (c ActionChange) outlook() string {
	switch {
	case c.Guarded == plan.NoOp:
		return "has no change"
	case c.SensitivityOnly:
		return "shows as an update, but no value changes, only what the engine marks as sensitive"
	default:
		return "will be " + done(c.Guarded)
	}
}

func done(a plan.Action) string {
	switch {
	case a == plan.NoOp:
		return "no change"
	case a == plan.Read:
		return "read during apply"
	case a.Destroys() && !a.Replaces():
		return "destroyed"
	default:
		return a.String() + "d"
	}
}

func kept(a plan.Action) string {
	if a == plan.NoOp {
		return "left alone"
	}
	return done(a)
}

func (s Shielded) outlook() string {
	switch {
	case s.Action != plan.NoOp:
		return "If that value does change, the apply may stop here. Plan and apply again."
	case s.Avoided == AvoidedReplacement:
		return "If that value does change, the next plan will replace it."
	default:
		return "If that value does change, the next plan will bring it up to date."
	}
}

// group is the resources of which the same is said.
type group struct {
	addresses []string
	notes     []note
}

// fold returns the groups, and the notes in each, with the most dangerous first.
func (n notebook) fold() []*group {
	heavierFirst := func(a, b note) int { return cmp.Compare(b.weight, a.weight) }
	var groups []*group
	byText := map[string]*group{}
	for _, address := range slices.Sorted(maps.Keys(n)) {
		slices.SortStableFunc(n[address], heavierFirst)
		key := fmt.Sprintf("%#v", n[address])
		if byText[key] == nil {
			byText[key] = &group{notes: n[address]}
			groups = append(groups, byText[key])
		}
		byText[key].addresses = append(byText[key].addresses, address)
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return heavierFirst(a.notes[0], b.notes[0]) })
	return groups
}

// countFleets names each address, except that many instances of one block become a count.
func countFleets(addresses []string) []string {
	var blocks []string
	instances := map[string][]string{}
	for _, address := range addresses {
		block := address
		if parsed, err := addr.Parse(address); err == nil {
			block = parsed.Block().String()
		}
		if instances[block] == nil {
			blocks = append(blocks, block)
		}
		instances[block] = append(instances[block], address)
	}
	var names []string
	for _, block := range blocks {
		if count := len(instances[block]); count >= smallestFleet {
			names = append(names, fmt.Sprintf("%d instances of %s", count, block))
		} else {
			names = append(names, instances[block]...)
		}
	}
	return names
}
