package whatif

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
)

// sharedFindings spares the instances of a large fleet from each asking the same questions.
//
// Plans are of one group if they have their unknowns in the same places. A group's finding, which is a list of
// paths, stands for a new member if every two of that member's traits and values have been seen together in one
// that has asked. So a fault that takes two arguments at once to show is still found. No answer of the provider is
// ever reused.
type sharedFindings struct {
	mu     sync.Mutex
	groups map[hash]*group
}

const (
	// enoughValues is how many distinct values show that a place makes no difference. It is more
	// than most enumerations have.
	enoughValues = 12
	// sideBySide is how many members of one group ask at once.
	sideBySide = 4
)

// group is what is known about plans that are alike.
type group struct {
	// turns holds a token for each member that is asking.
	turns chan struct{}

	mu      sync.Mutex
	finding repair.Proposal
	// asked counts the members that gave finding. having tells which of them had each trait and value.
	asked  int
	having map[hash]memberSet
	// distinctValues counts those that each place has had.
	distinctValues map[hash]int
	// disagrees is set for good once a member's finding could not stand for the others.
	disagrees bool
}

// findOrAsk returns a group's finding if it stands for this plan, and else asks. ask also
// reports whether its finding is complete.
func (s *sharedFindings) findOrAsk(plan repair.Plan, ask func() (repair.Proposal, bool)) repair.Proposal {
	f := fingerprintOf(plan)
	g := s.groupOf(f)
	if finding, ok := g.findingFor(f); ok {
		return finding
	}
	if g.agrees() {
		// Those that have to wait for a turn will most likely not need to ask after it.
		g.turns <- struct{}{}
		defer func() { <-g.turns }()
		if finding, ok := g.findingFor(f); ok {
			return finding
		}
	}
	finding, complete := ask()
	g.note(f, finding, complete)
	return finding
}

// groupOf falls back on the plans of the very same shape, once the shape has been seen to matter.
func (s *sharedFindings) groupOf(f fingerprint) *group {
	if wide := s.group(f.question); wide.agrees() {
		return wide
	}
	return s.group(f.shape())
}

func (s *sharedFindings) group(key hash) *group {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.groups == nil {
		s.groups = map[hash]*group{}
	}
	if s.groups[key] == nil {
		s.groups[key] = &group{
			turns: make(chan struct{}, sideBySide), having: map[hash]memberSet{}, distinctValues: map[hash]int{},
		}
	}
	return s.groups[key]
}

func (g *group) agrees() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.disagrees
}

func (g *group) findingFor(f fingerprint) (repair.Proposal, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.disagrees {
		return repair.Proposal{}, false
	}
	// Most traits are had by the same members, so there are few distinct sets.
	sets := map[memberSet]bool{}
	for _, trait := range f.traits {
		sets[g.having[trait]] = true
	}
	for _, l := range f.leaves {
		if g.mayMatter(l) {
			sets[g.having[l.value]] = true
		}
	}
	for one := range sets {
		for other := range sets {
			if !one.overlaps(other) {
				return repair.Proposal{}, false
			}
		}
	}
	return g.finding, true
}

// mayMatter reports whether a leaf's value might still make a difference.
func (g *group) mayMatter(l leaf) bool { return g.distinctValues[l.place] < enoughValues }

// note records what one member has found.
func (g *group) note(f fingerprint, finding repair.Proposal, complete bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.asked == 0 {
		g.finding = finding
	}
	// A collection that is only partly unknown holds this member's own values.
	holdsValues := slices.ContainsFunc(finding.Edits, func(e repair.Edit) bool { return e.Value.IsKnown() })
	g.disagrees = g.disagrees || !complete || holdsValues || !sameFinding(g.finding, finding)
	if g.disagrees || g.asked == maxMembers {
		return
	}
	for _, trait := range f.traits {
		g.having[trait] = g.having[trait].with(g.asked)
	}
	for _, l := range f.leaves {
		if !g.mayMatter(l) {
			continue
		}
		if _, seen := g.having[l.value]; !seen {
			g.distinctValues[l.place]++
		}
		g.having[l.value] = g.having[l.value].with(g.asked)
	}
	g.asked++
}

// maxMembers is how many members of a group are remembered. Those that are unlike all of them go on asking.
const maxMembers = 256

// memberSet has a bit for each member of a group, in the order in which they asked.
type memberSet [maxMembers / 64]uint64

func (s memberSet) with(member int) memberSet {
	s[member/64] |= 1 << (member % 64)
	return s
}

func (s memberSet) overlaps(other memberSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func sameFinding(a, b repair.Proposal) bool {
	sameEdit := func(x, y repair.Edit) bool { return x.Path.Equals(y.Path) && x.Value.RawEquals(y.Value) }
	return a.Tested == b.Tested &&
		slices.EqualFunc(a.MayReplace, b.MayReplace, cty.Path.Equals) &&
		slices.EqualFunc(a.Untried, b.Untried, cty.Path.Equals) &&
		slices.EqualFunc(a.Edits, b.Edits, sameEdit)
}
