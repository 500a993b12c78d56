package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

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
)

// WriteChanges writes how the plan differs from the plain engine's, and nothing if it does not.
func (r Report) WriteChanges(w io.Writer) error {
	var t text
	t.changes(r)
	t.foreseen(r)
	t.stages(r.Stages)
	if t.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(w, "\n"+t.String()+"\n")
	return err
}

func (t *text) changes(r Report) {
	groups := r.notesByAddress().fold()
	if len(groups) == 0 {
		return
	}
	t.line("What steadyplan changed:")
	for _, group := range groups[:min(len(groups), maxGroups)] {
		t.line("")
		t.line("  %s", Names(countFleets(group.addresses), maxBlocks))
		for _, line := range group.lines {
			t.line("    %s", line)
		}
	}
	if rest := len(groups) - maxGroups; rest > 0 {
		t.line("")
		t.line("  And %d more. STEADYPLAN_REPORT=FILE writes them all.", rest)
	}
	if len(r.Withheld) > 0 && r.Finish == nil && r.Stages == nil {
		t.line("")
		t.line("  If a withheld value does change, the apply may stop on an inconsistent plan, as it would without")
		t.line("  steadyplan. `steadyplan apply -finish` then carries on within the approved plan.")
	}
}

// weight orders resources by how much a reviewer needs to see them.
type weight uint8

const (
	onlyWidened weight = iota
	mayStop
	otherAction
	destruction
)

// notes is what there is to say about some resources.
type notes struct {
	addresses []string
	lines     []string
	weight    weight
}

type notebook map[string]*notes

func (n notebook) add(addresses []string, w weight, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	for _, address := range addresses {
		if n[address] == nil {
			n[address] = &notes{}
		}
		n[address].lines = append(n[address].lines, line)
		n[address].weight = max(n[address].weight, w)
	}
}

func (r Report) notesByAddress() notebook {
	n := notebook{}
	for _, change := range r.Actions {
		w := otherAction
		if change.Guarded.Replaces() {
			w = destruction
		}
		plain := done(change.Plain)
		if change.Guarded == plan.Read {
			plain = "read while planning"
		}
		n.add([]string{change.Address}, w, "%s. Without steadyplan: %s.", change.outlook(), plain)
	}
	for _, repair := range r.Repairs {
		addresses := orType(repair.Addresses, repair.Type)
		reason := strings.TrimSuffix(repair.Reason, ".")
		n.add(addresses, onlyWidened, "%s is now known after apply (%s)%s.",
			repair.Path, repair.source(), prefixed(": ", reason))
		if len(repair.Hides) > 0 {
			n.add(addresses, mayStop, "  Inside it, these change but no longer show: %s.",
				Names(repair.Hides, 4*maxNames))
		}
	}
	for _, reader := range r.Readers {
		n.add([]string{reader.Address}, onlyWidened,
			"reads a value that is now known after apply, so the plan no longer shows the new %s.",
			Names(reader.Hides, 4*maxNames))
	}
	for _, withheld := range r.Withheld {
		addresses := orType(withheld.Addresses, withheld.Type)
		n.add(addresses, mayStop, "%s may change during apply. Its repair is withheld: %s.",
			withheld.Path, withheld.Because)
	}
	for _, shielded := range r.Shielded {
		address := []string{shielded.Address}
		n.add(address, otherAction, "reads a value that may change, and is %s, as without steadyplan.",
			kept(shielded.Action))
		n.add(address, otherAction, "%s", shielded.outlook())
	}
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

// orType falls back on the resource type, which is all that a run without a saved plan can know.
func orType(addresses []string, resourceType string) []string {
	if len(addresses) == 0 {
		return []string{"a resource of type " + resourceType}
	}
	return addresses
}

func (r Repair) source() string {
	if r.Rule != "" {
		return "rule " + r.Rule
	}
	return r.Repair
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

// fold gathers the resources of which the same is said, those that matter most first.
func (n notebook) fold() []*notes {
	var groups []*notes
	byText := map[string]*notes{}
	for _, address := range slices.Sorted(maps.Keys(n)) {
		key := strings.Join(n[address].lines, "\n")
		if byText[key] == nil {
			byText[key] = n[address]
			groups = append(groups, n[address])
		}
		byText[key].addresses = append(byText[key].addresses, address)
	}
	// Causes read best before their effects, unless the list is so long that its end is cut off.
	slices.SortStableFunc(groups, func(a, b *notes) int {
		if len(groups) > maxGroups {
			return cmp.Compare(b.weight, a.weight)
		}
		return cmp.Compare(a.weight, b.weight)
	})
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
