package explain

import (
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
	"github.com/steadyplan/steadyplan/internal/guard/result"
	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// run is the Facts with indexes.
type run struct {
	Facts
	addresses
	steps steps
	// changed holds the instances with a planned or started change.
	changed instancesByBlock
	// changedByKey holds them under each of their keys, those of their modules included.
	changedByKey map[keyInBlock][]string
	// witnessed holds all contradictions; the maps hold them by block and by
	// type (those without an address), and by their digest.
	witnessed []*witness
	byBlock   map[string][]*witness
	byChange  map[uint64][]*witness
	// refused holds, by type, the differences in the results that the guard could not excuse.
	refused map[string][]Contradiction
	// lostUnknowns holds, by address, where a plan ignored an unknown argument.
	lostUnknowns map[string][]attrpath.Path
}

// witness is a contradiction, with what the log says about its values.
type witness struct {
	Contradiction
	reason enginelog.Reason
	shape  enginelog.Shape
}

// respelled reports whether the values mean the same.
func (w witness) respelled() bool {
	if w.Difference != nil {
		return w.Difference.Kind == result.NullOrEmpty
	}
	return isRespelling(w.reason, w.shape)
}

func isRespelling(reason enginelog.Reason, shape enginelog.Shape) bool {
	becameZero := reason == enginelog.NullToValue && shape.NowZero
	becameNull := reason == enginelog.ValueToNull && shape.WasZero
	return shape.Respelled || becameZero || becameNull
}

func newRun(facts Facts) *run {
	r := &run{
		Facts:        facts,
		addresses:    addresses{},
		steps:        stepsOf(facts),
		changedByKey: map[keyInBlock][]string{},
		changed:      instancesByBlock{},
		byBlock:      map[string][]*witness{},
		byChange:     map[uint64][]*witness{},
		refused:      map[string][]Contradiction{},
		lostUnknowns: map[string][]attrpath.Path{},
	}
	for _, address := range r.steps.order {
		r.changed.add(address)
		for _, key := range r.parse(address).Keys() {
			at := keyInBlock{addr.StripKeys(address), key}
			r.changedByKey[at] = append(r.changedByKey[at], address)
		}
	}
	for _, lack := range r.Lacks {
		if lack.LostUnknown {
			r.lostUnknowns[lack.Address] = append(r.lostUnknowns[lack.Address], lack.Path)
		}
	}
	r.addContradictions()
	for _, t := range r.Tolerated {
		r.addTolerated(t)
	}
	return r
}

func (r *run) addContradictions() {
	// Twins whose keys the guard could not tell give the same contradiction.
	repeated := map[string]bool{}
	for _, c := range r.Contradictions {
		refused := c.Difference != nil && c.Difference.Refused
		key := fmt.Sprint(c.Address, " ", c.Type, " ", c.Path, c.Create, c.Configured, refused, c.Withheld)
		if refused {
			key += fmt.Sprint(" ", c.Difference.Kind)
		}
		switch {
		case repeated[key]:
		case refused:
			// The engine never got as far as this one's readers.
			r.refused[c.Type] = append(r.refused[c.Type], c)
		default:
			r.addWitness(&witness{Contradiction: c})
		}
		repeated[key] = true
	}
}

// addTolerated takes in what the engine logged about a provider on the legacy SDK.
func (r *run) addTolerated(t enginelog.Tolerated) {
	if !t.AfterApply {
		r.lostUnknowns[t.Address] = append(r.lostUnknowns[t.Address], t.Path)
		return
	}
	if r.Guarded {
		return // the guard has seen it too
	}
	contradiction := Contradiction{
		Address: t.Address, Type: typeOf(t.Address), Provider: t.Provider, Path: t.Path,
		Create:     r.steps.of[t.Address].creates(),
		Configured: t.Reason != enginelog.NullToValue && r.sets(t.Address, t.Path),
		Extended:   t.Reason == enginelog.ElementAppeared,
	}
	r.addWitness(&witness{contradiction, t.Reason, t.Shape})
}

func (r *run) addWitness(w *witness) {
	block := w.Type
	if w.Address != "" {
		block = addr.StripKeys(w.Address)
	}
	r.witnessed = append(r.witnessed, w)
	r.byBlock[block] = append(r.byBlock[block], w)
	if w.shape.Change != 0 {
		r.byChange[w.shape.Change] = append(r.byChange[w.shape.Change], w)
	}
}

// resource finds a block in the configuration. A log may be about another one.
func (r *run) resource(address string) (config.Resource, bool) {
	if r.Graph == nil || address == "" {
		return config.Resource{}, false
	}
	return r.Graph.Resource(address)
}

func (r *run) knows(address string) bool {
	_, ok := r.resource(address)
	return ok
}

func (r *run) sets(address string, path attrpath.Path) bool {
	resource, ok := r.resource(address)
	return ok && resource.Sets(path)
}

func (r *run) sources(address string, path attrpath.Path) []graph.Source {
	if !r.knows(address) {
		return nil
	}
	return r.Graph.Sources(address, path)
}

// directSources returns the sources that no other managed resource lies between.
func (r *run) directSources(address string, path attrpath.Path) []graph.Source {
	return slices.DeleteFunc(slices.Clone(r.sources(address, path)), func(s graph.Source) bool { return !s.Direct })
}

// lostUnknownAt reports whether the engine's log or the saved plan shows that the plan ignored an unknown
// where it failed.
func (r *run) lostUnknownAt(e enginelog.Error) bool {
	return len(e.Path) > 0 && slices.ContainsFunc(r.lostUnknowns[e.Address], e.Path.Overlaps)
}

// leftToProvider reports whether the configuration is known, and does not set the blamed attribute.
func (r *run) leftToProvider(e enginelog.Error) bool {
	return r.knows(e.Address) && len(e.Path) > 0 && !r.sets(e.Address, e.Path[:1])
}
