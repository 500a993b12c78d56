package enginelog

import (
	"hash/maphash"
	"slices"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/plan"
)

// The most that one stream adds to a Log. An entry with a very long address or
// path counts as several.
const (
	// MaxErrors applies to the errors of kind Other, and again to the rest.
	MaxErrors = 10_000
	// MaxEntries applies to Tolerated, and again to all lists of resources together.
	MaxEntries = 150_000
)

// An entry counts once more for each of these many bytes. Tolerated entries are
// larger than changes to begin with.
const (
	errorBytes = 512
	entryBytes = 96
	stepBytes  = 32
)

var seed = maphash.MakeSeed()

func digest(text string) uint64 { return maphash.String(seed, text) }

// collector fills a Log within the limits. Each sort of entry has an allowance
// of its own, so that noise never crowds out the errors that matter.
type collector struct {
	log  Log
	seen map[uint64]struct{}
	// steps counts all that have started, also those that the log does not keep.
	steps int
	used  struct{ other, inconsistent, tolerated, resources int }
}

// admit charges an entry to an allowance. An entry with an identity is admitted
// only once.
func (c *collector) admit(used *int, limit, cost int, identity string) bool {
	key := digest(identity)
	if _, repeated := c.seen[key]; repeated {
		return false
	}
	if *used+cost > limit {
		c.log.Truncated = true
		return false
	}
	*used += cost
	if identity != "" {
		if c.seen == nil {
			c.seen = map[uint64]struct{}{}
		}
		c.seen[key] = struct{}{}
	}
	return true
}

func (c *collector) addError(e Error, identity string) {
	used := &c.used.inconsistent
	if e.Kind == Other {
		used = &c.used.other
	}
	size := len(e.Address) + len(e.Provider) + len(e.File) + len(e.Function) + pathBytes(e.Path)
	if c.admit(used, MaxErrors, 1+size/errorBytes, identity) {
		c.log.Errors = append(c.log.Errors, e)
	}
}

func (c *collector) addTolerated(t Tolerated) {
	identity := "tolerated plan "
	if t.AfterApply {
		identity = "tolerated result "
	}
	cost := 4 + (len(t.Address)+len(t.Provider)+pathBytes(t.Path))/entryBytes
	if c.admit(&c.used.tolerated, MaxEntries, cost, identity+t.Address+" "+t.Path.String()) {
		c.log.Tolerated = append(c.log.Tolerated, t)
	}
}

func pathBytes(path attrpath.Path) int {
	size := cap(path) * stepBytes
	for _, step := range path {
		size += len(step.Name)
	}
	return size
}

// stage tells which list of a Log a change belongs in.
type stage string

const (
	planned   stage = "planned"
	started   stage = "started"
	completed stage = "completed"
	refreshed stage = "refreshed"
)

func (c *collector) addChange(at stage, change Change) {
	if at == started {
		c.steps++
	}
	// A pipeline's log often shows a plan twice. Steps are kept as they come.
	identity := ""
	if at == planned && !change.Deposed {
		identity = "planned " + change.Action.String() + " " + change.Address
	}
	if !c.admit(&c.used.resources, MaxEntries, 1+len(change.Address)/entryBytes, identity) {
		return
	}
	switch at {
	case planned:
		if len(c.log.Planned) == 0 {
			c.log.Started = slices.DeleteFunc(c.log.Started, isRead)
			c.log.Completed = slices.DeleteFunc(c.log.Completed, isRead)
		}
		c.log.Planned = append(c.log.Planned, change)
	case started:
		c.log.Started = append(c.log.Started, change)
	case completed:
		c.log.Completed = append(c.log.Completed, change)
	case refreshed:
		c.log.Refreshed = append(c.log.Refreshed, change.Address)
	}
}

func isRead(change Change) bool { return change.Action == plan.Read }

// dropBareRepeats removes errors that say nothing but their kind, or their kind and
// address, where another error says more: a title above a paste, or a trace
// line about a diagnostic that follows.
func dropBareRepeats(errors []Error) []Error {
	type subject struct {
		kind    Kind
		address string
	}
	subjectOf := func(e Error, address string) subject {
		if e.Kind == ChangedAction {
			return subject{FinalPlan, address}
		}
		return subject{e.Kind, address}
	}
	bare := func(e Error) bool {
		return e.Kind != Other && e.Path == nil && e.Reason == ReasonUnknown && e.From+e.Provider+e.File == ""
	}
	told := map[subject]bool{}
	for _, e := range errors {
		if !bare(e) {
			told[subjectOf(e, e.Address)] = true
		}
		if e.Address != "" {
			told[subjectOf(e, "")] = true
		}
	}
	return slices.DeleteFunc(errors, func(e Error) bool { return bare(e) && told[subjectOf(e, e.Address)] })
}
