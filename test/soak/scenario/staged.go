package scenario

import (
	"math/rand/v2"
)

// This file makes up scenarios that no single plan can carry out.
//
// Each value that a block reads really changes in the update. An unknown that came out as before would have one
// plan replace its reader and targeted applies keep it, and both would be right.

// Staged is a chain of one to three obstacles, each of which reads the end of the one before.
type Staged struct {
	Scenario
	Obstacles []string
	// Flaw is nil in most.
	Flaw *Flaw
}

// Flaw is a variant of a scenario with an error that no stage cures.
type Flaw struct {
	Scenario
	Step Step
	// Block is the one at fault, and Message a part of its error.
	Block   Owner
	Message string
}

// An obstacle adds blocks that read a value, and returns a value of its last block.
type obstacle struct {
	name string
	add  func(*generator, Expr) Expr
}

var obstacles = []obstacle{
	{"unknown instances", (*generator).addUnknownInstances},
	{"unknown instances", (*generator).addUnknownInstances},
	{"provider fails", func(g *generator, from Expr) Expr { return g.addConfigured(from, "_remote") }},
	{"objects gone", func(g *generator, from Expr) Expr { return g.addConfigured(from, "_sound") }},
	{"needs a dependency", (*generator).addNeedy},
	{"late replacement", func(g *generator, from Expr) Expr { return g.addPlaced(g.reader("_fickle", from)) }},
	{"withheld repair", func(g *generator, from Expr) Expr { return g.addMisled(from, "_derived", "digest") }},
	{"stale reader", func(g *generator, from Expr) Expr { return g.addMisled(from, "_volatile", "serial") }},
}

// GenerateStaged returns the staged scenario of a seed, which is always the same one.
func GenerateStaged(seed int) Staged {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	first := Block{Type: pick(*g, sources), Value: Expr{Changes: true}, Depth: pick(*g, []int{0, 0, 1})}
	first.Fate = pick(*g, []Fate{"", "", "", added, moved})
	values := []Expr{g.addSource(first)}

	var staged Staged
	for range 1 + g.IntN(3) {
		next := pick(*g, obstacles)
		staged.Obstacles = append(staged.Obstacles, next.name)
		values = append(values, next.add(g, values[len(values)-1]))
	}
	if g.chance(50) {
		g.add(Block{Type: output, Value: pick(*g, values)})
	}
	// Nothing reads the last block, so it may have a change that recurs, or a flaw.
	last := g.reader("_sound", pick(*g, append(values, Expr{Changes: true})))
	last.Keeper, last.Stamped = new(pick(*g, append(values, Expr{Changes: true}))), g.chance(10)
	g.addSource(last)

	staged.Scenario = Scenario{Seed: seed, Blocks: g.blocks}
	if g.chance(30) {
		staged.Flaw = g.flaw(staged.clone(), values)
	}
	return staged
}

// flaw spoils the last block of a scenario.
func (g *generator) flaw(s Scenario, values []Expr) *Flaw {
	last := &s.Blocks[len(s.Blocks)-1]
	flaw := &Flaw{Scenario: s, Step: pick(*g, []Step{Create, Update}), Block: Owner{s.Seed, last.ID}}
	switch g.IntN(5) {
	case 0, 1:
		reads := pick(*g, []Expr{{}, {}, pick(*g, values)})
		last.Condition = &Condition{Kind: precondition, Reads: reads, Verdict: refusesAlways}
		flaw.Message = "Refused by"
	case 2, 3:
		last.PreventDestroy = true
		flaw.Step, flaw.Message = Update, "prevent_destroy"
	default:
		// It reads nothing, or else its provider's error could not be told from one that a stage cures.
		*last = Block{ID: last.ID, Type: last.provider() + "_remote"}
		flaw.Message = "no server to ask"
	}
	return flaw
}

// reader returns a resource with a fault, of either provider, whose value is from.
func (g *generator) reader(fault string, from Expr) Block {
	return Block{Type: pick(*g, []string{legacyProvider, strictProvider}) + fault, Value: from}
}

// addSource adds a block, and returns a value that changes with the block's own.
func (g *generator) addSource(block Block) Expr {
	block.Provisioners = block.Type == builtIn || block.Type == localFile // the journal does not tell of these types
	g.add(block)
	attribute := "token"
	if block.provider() == "" {
		attribute = block.attributes()[0]
	}
	return Expr{
		From: len(g.blocks), Attribute: attribute, AllInstances: g.chance(40), ViaLocal: g.chance(30),
		Through: pick(*g, []string{"", "", `"at-${%s}"`, `md5(%s)`}),
	}
}

// addPlaced is addSource, at times within modules or only from the update on.
func (g *generator) addPlaced(block Block) Expr {
	block.Depth = pick(*g, []int{0, 0, 0, 1, 2})
	if g.chance(15) {
		block.Fate = added
	}
	return g.addSource(block)
}

// maybeLookedUp puts a data source behind some values.
func (g *generator) maybeLookedUp(from Expr) Expr {
	if g.chance(70) {
		return from
	}
	return g.addSource(Block{Type: lookup, Value: from, Depth: g.IntN(2)})
}

func (g *generator) repeat(block *Block, gate Expr) {
	block.Gate, block.GatesCreate = &gate, true
	block.Repeat = pick(*g, []string{"count", "for_each"})
	block.Sizes = pick(*g, [][2]int{{1, 1}, {2, 2}, {1, 2}, {2, 1}})
}

func (g *generator) addUnknownInstances(from Expr) Expr {
	block := g.reader("_sound", pick(*g, []Expr{from, {Changes: true}}))
	g.repeat(&block, g.maybeLookedUp(from))
	return g.addPlaced(block)
}

// addConfigured adds a provider whose label is from, and a resource of it.
func (g *generator) addConfigured(from Expr, fault string) Expr {
	user := g.reader(fault, Expr{Changes: true})
	g.add(Block{Type: user.provider(), Value: g.maybeLookedUp(from)})
	user.Provider = len(g.blocks)
	return g.addPlaced(user)
}

// addNeedy adds a file, and a resource that only its depends_on ties to it.
func (g *generator) addNeedy(from Expr) Expr {
	fate := pick(*g, []Fate{"", added})
	g.addSource(Block{Type: localFile, Value: from, Fate: fate})
	needy := g.reader("_needy", Expr{Changes: true})
	needy.DependsOn, needy.Fate, needy.Depth = len(g.blocks), fate, g.IntN(2)
	return g.addSource(needy)
}

// addMisled adds a resource that plans an attribute wrongly, and a reader that cannot bear an unknown there.
func (g *generator) addMisled(from Expr, fault, attribute string) Expr {
	source := g.reader(fault, from)
	if fault == "_volatile" {
		source.Type = legacyProvider + fault // the plain engine refuses every update of the strict one
	}
	wrong := g.addPlaced(source)
	wrong.Attribute = attribute
	reader := g.reader("_sound", pick(*g, []Expr{wrong, {Changes: true}}))
	if g.chance(60) {
		reader.Keeper = &wrong
	} else {
		g.repeat(&reader, wrong)
	}
	return g.addPlaced(reader)
}

// Targets returns what to give to -target for each resource and data source, in the order of their dependencies.
func (s Scenario) Targets(step Step) [][]string {
	w := &writer{scenario: s, step: step}
	var targets [][]string
	for _, b := range s.Blocks {
		if !b.existsIn(step) || b.isProvider() || b.Type == output {
			continue
		}
		addresses := []string{w.address(b)}
		if b.Fate == moved && step == Update {
			addresses = append(addresses, w.address(b)+"_old")
		}
		targets = append(targets, addresses)
	}
	return targets
}
