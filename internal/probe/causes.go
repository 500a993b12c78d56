package probe

import (
	"cmp"
	"slices"

	"github.com/steadyplan/steadyplan/internal/probe/cause"
)

// Cause is the findings that one change to the provider, or one kind of change, would mend.
type Cause struct {
	// ID depends on no other finding, so it is the same in every run and shard.
	ID string `json:"id"`
	Tally
	// Harm is the worst that one of its findings does.
	Harm  cause.Harm `json:"harm"`
	Class string     `json:"class"`
	Title string     `json:"title"`
	// Path is the attribute at which all its findings start, if they share one by nature.
	Path string `json:"path,omitempty"`
	// Types lists the resource types that show it.
	Types []string   `json:"types"`
	Mend  cause.Mend `json:"mend"`
	// Reproducer is the directory of its smallest reproducer.
	Reproducer string `json:"reproducer"`
	// BugReport is the path of its bug report inside the output directory.
	BugReport string `json:"bug_report"`

	// Smallest is the finding with that reproducer.
	Smallest Finding `json:"-"`
}

// fault is what package cause needs to know of the finding.
func (f Finding) fault() cause.Fault {
	return cause.Fault{
		Class: cause.Class(f.Class), Path: f.Path, Detail: f.Detail, Triggers: f.Triggers,
		OnUpdate: f.Operation == Update, Shape: f.Shape,
	}
}

// assignCauses gives each finding its cause, its harm and the advice that goes with them.
func (r *run) assignCauses() {
	if len(r.result.Findings) == 0 {
		return
	}
	shared := r.sharedAttributes()
	for i := range r.result.Findings {
		f := &r.result.Findings[i]
		f.Shape.Shared = shared[f.fault().Attribute()]
		diagnosis := cause.Diagnose(f.fault())
		f.Cause, f.Harm, f.Advice = diagnosis.ID, f.fault().Harm(), diagnosis.Mend.Instead
	}
}

// sharedAttributes returns the names that at least a quarter of the provider's
// types have at their top. All types count, selected or not, to keep ids stable.
func (r *run) sharedAttributes() map[string]bool {
	const fewestTypes = 5
	types := r.schemas.ResourceTypes()
	counts := map[string]int{}
	for _, name := range types {
		resource, err := r.schemas.Resource(name)
		if err != nil {
			continue // its coverage says so
		}
		for _, attribute := range resource.Block.Names() {
			counts[attribute]++
		}
	}
	shared := map[string]bool{}
	for attribute, count := range counts {
		shared[attribute] = count >= max(len(types)/4, fewestTypes)
	}
	return shared
}

// causesOf groups findings that have their causes assigned. The most harmful
// cause comes first, and of equals the one with more findings.
func causesOf(findings []Finding) []Cause {
	causes, position := []Cause{}, map[string]int{}
	for _, f := range findings {
		if _, seen := position[f.Cause]; !seen {
			position[f.Cause] = len(causes)
			causes = append(causes, newCause(f))
		}
		causes[position[f.Cause]].include(f)
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(a.Harm.Compare(b.Harm), b.Findings-a.Findings, cmp.Compare(a.ID, b.ID))
	})
	return causes
}

func newCause(first Finding) Cause {
	diagnosis := cause.Diagnose(first.fault())
	return Cause{
		ID: first.Cause, Harm: first.Harm, Class: first.Class, Title: diagnosis.Title, Path: diagnosis.Attribute,
		Mend: diagnosis.Mend, BugReport: "causes/" + first.Cause + ".md", Smallest: first,
	}
}

func (c *Cause) include(f Finding) {
	c.add(f)
	if f.Harm.Compare(c.Harm) < 0 {
		c.Harm = f.Harm
	}
	if !slices.Contains(c.Types, f.Culprit) {
		c.Types = append(c.Types, f.Culprit)
	}
	if slices.Compare(f.rank(), c.Smallest.rank()) < 0 {
		c.Smallest = f
	}
	c.Reproducer = c.Smallest.Reproducer
}

// rank orders reproducers for a bug report. The best is not refuted by the
// engine, needs no state, and is short.
func (f Finding) rank() []int {
	refuted := f.Verified != nil && !f.Verified.Confirmed
	return []int{oneIf(refuted), oneIf(f.Operation == Update), oneIf(f.Verified == nil), len(f.Config)}
}
