package whatif

import (
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/repair"
)

// sharedFindings spares the instances of a large fleet from each asking the same questions.
//
// Plans are of one group if they differ only in their known strings and numbers. A group's
// finding, which is a list of paths, stands for a new member once each value in which that member
// differs has been seen to make no difference. No answer of the provider is ever reused.
type sharedFindings struct {
	mu     sync.Mutex
	groups map[uint64]*group
}

const (
	// enoughValues is how many distinct values show that a leaf makes no difference. It is more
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
	// seen holds, for each leaf, the distinct values that gave finding. It is nil until one has asked.
	seen [][]uint64
	// askEach is set for good once a member's finding could not stand for the others.
	askEach bool
}

// findOrAsk returns the group's finding if it stands for this plan, and else asks. ask also
// reports whether its finding is complete.
func (s *sharedFindings) findOrAsk(plan repair.Plan, ask func() (repair.Proposal, bool)) repair.Proposal {
	key, leaves := fingerprintOf(plan)
	f := s.group(key)
	if finding, ok := f.findingFor(leaves); ok {
		return finding
	}
	if !f.mustAskEach() {
		// Those that have to wait for a turn will most likely not need to ask after it.
		f.turns <- struct{}{}
		defer func() { <-f.turns }()
		if finding, ok := f.findingFor(leaves); ok {
			return finding
		}
	}
	finding, complete := ask()
	f.note(leaves, finding, complete)
	return finding
}

func (s *sharedFindings) group(key uint64) *group {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.groups == nil {
		s.groups = map[uint64]*group{}
	}
	if s.groups[key] == nil {
		s.groups[key] = &group{turns: make(chan struct{}, sideBySide)}
	}
	return s.groups[key]
}

func (f *group) mustAskEach() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.askEach
}

func (f *group) findingFor(leaves []uint64) (repair.Proposal, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.askEach || f.seen == nil || len(f.seen) != len(leaves) {
		return repair.Proposal{}, false
	}
	for i, leaf := range leaves {
		if f.isNew(i, leaf) {
			return repair.Proposal{}, false
		}
	}
	return f.finding, true
}

// isNew reports whether a value of the i-th leaf might still make a difference.
func (f *group) isNew(i int, leaf uint64) bool {
	return len(f.seen[i]) < enoughValues && !slices.Contains(f.seen[i], leaf)
}

// note records what one member has found.
func (f *group) note(leaves []uint64, finding repair.Proposal, complete bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen == nil {
		f.finding = finding
		f.seen = make([][]uint64, len(leaves))
	}
	// A collection that is only partly unknown holds this member's own values.
	holdsValues := slices.ContainsFunc(finding.Edits, func(e repair.Edit) bool { return e.Value.IsKnown() })
	if !complete || holdsValues || len(f.seen) != len(leaves) || !sameFinding(f.finding, finding) {
		f.askEach = true
	}
	if f.askEach {
		return
	}
	for i, leaf := range leaves {
		if f.isNew(i, leaf) {
			f.seen[i] = append(f.seen[i], leaf)
		}
	}
}

func sameFinding(a, b repair.Proposal) bool {
	sameEdit := func(x, y repair.Edit) bool { return x.Path.Equals(y.Path) && x.Value.RawEquals(y.Value) }
	return a.Tested == b.Tested &&
		slices.EqualFunc(a.MayReplace, b.MayReplace, cty.Path.Equals) &&
		slices.EqualFunc(a.Untried, b.Untried, cty.Path.Equals) &&
		slices.EqualFunc(a.Edits, b.Edits, sameEdit)
}
