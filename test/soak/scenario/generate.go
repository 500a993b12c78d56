package scenario

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// The lists below repeat an entry to make it likelier.
var (
	// faulty holds the types whose plans steadyplan widens, or whose results it
	// checks. test/testkit/providers/soak.go describes their faults.
	faulty = []string{
		"legacy_volatile", "legacy_volatile", "legacy_volatile", "legacy_volatile", "legacy_volatile",
		"legacy_volatile", "strict_volatile", "legacy_nested", "legacy_nested", "legacy_nested", "legacy_nested",
		"legacy_classed", "legacy_classed", "strict_classed", "strict_classed", "legacy_drifting", "legacy_drifting",
		"legacy_sticky", "legacy_sticky", "strict_sticky", "strict_sticky", "legacy_derived", "strict_derived",
	}
	// changingSerial holds those whose update changes serial. No rule tells of the last: only its refresh does.
	changingSerial = []string{"legacy_volatile", "legacy_volatile", "strict_volatile", "legacy_drifting"}
	// rare holds the types that the plain engine can never create.
	rare = []string{"legacy_chancy", "strict_chancy", "strict_emptied", "strict_emptied", "strict_recased"}
	// readers holds the types without a fault.
	readers = []string{
		"legacy_sound", "legacy_sound", "legacy_sound", "strict_sound", "strict_sound", "strict_sound",
		builtIn, builtIn, builtIn, lookup, lookup, output, localFile, localFile, legacyProvider, strictProvider,
	}
	// sources holds the types that give an honest unknown when their value changes.
	sources = []string{"legacy_sound", "strict_sound", builtIn}

	// throughs holds what may stand between an attribute and its reader. Several
	// give the same result however the attribute changes.
	throughs = []string{
		"", "", "", "",
		`"at-${%s}"`,
		`md5(%s)`,
		`try(%s, "none")`,
		`coalesce(%s, "none")`,
		`split("+", %s)[0]`,
		`substr(%s, 0, 1)`,
		`(%s == "never" ? "this" : "that")`,
		`(true ? "unread" : %s)`,
		`lookup({ read = %s, other = "other" }, "other")`,
		`sensitive(%s)`,
	}
)

// Generate returns the scenario of a seed, which is always the same one.
func Generate(seed int) Scenario {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	more := 1 + g.IntN(4)
	if g.chance(30) {
		g.beginWithDelicateReader()
		more--
	} else {
		g.begin()
	}
	for range more {
		switch {
		case g.chance(3):
			g.add(g.block(pick(g, rare)))
		case g.chance(20):
			g.add(g.block(pick(g, faulty)))
		default:
			g.add(g.block(pick(g, readers)))
		}
		g.addUser(g.blocks[len(g.blocks)-1])
	}
	return Scenario{Seed: seed, Blocks: g.blocks}
}

// addUser gives a provider a resource, and some files a resource from which they inherit create_before_destroy.
func (g *generator) addUser(used Block) {
	switch {
	case used.isProvider():
		user := g.block(used.Type + pick(*g, []string{"_sound", "_sound", "_derived", "_volatile"}))
		user.Provider = used.ID
		g.add(user)
	case used.Type == localFile && g.chance(30):
		g.add(Block{Type: builtIn, Value: Expr{From: used.ID, Attribute: "filename"}, CreateBeforeDestroy: true})
	}
}

// begin adds a resource with a fault, and mostly what it takes to show it: an
// argument that is unknown in the update.
func (g *generator) begin() {
	blockType := pick(*g, faulty)
	if (Block{Type: blockType}).changesSerial() && g.chance(70) {
		g.add(g.block(blockType)) // this fault needs no unknown
		return
	}
	source := Block{Type: pick(*g, sources), Value: Expr{Changes: g.chance(90)}}
	g.add(source)
	block := g.block(blockType)
	if g.chance(70) {
		// The second way through is unknown in the plan, and then comes out as before.
		through := pick(*g, []string{"", `(%s == "never" ? "this" : "that")`})
		unknown := Expr{From: 1, Attribute: source.attributes()[0], Through: through}
		if block.fault() == "nested" {
			block.Note = &unknown
		} else {
			block.Value = unknown
		}
	}
	g.add(block)
}

func (b Block) changesSerial() bool { return slices.Contains(changingSerial, b.Type) }

// beginWithDelicateReader adds a resource whose update is widened, and a reader to which an unknown
// means more than an update. Chance alone would seldom bring the two together.
func (g *generator) beginWithDelicateReader() {
	source := Block{Type: pick(*g, changingSerial)}
	source.Value.Changes = true
	g.add(source)
	widened := Expr{From: 1, Attribute: pick(*g, []string{"serial", "fixed"}), Through: pick(*g, throughs)}
	var reader Block
	switch g.IntN(7) {
	case 0, 1:
		reader = g.block(localFile)
		reader.Value = widened
	case 2:
		reader = g.block(builtIn)
		reader.Value = widened
		reader.Value.Planted = true
	case 3:
		reader = g.block(pick(*g, []string{"legacy_sound", "strict_sound"}))
		reader.Keeper, reader.Stamped = &widened, true
	default:
		reader = g.block(pick(*g, []string{"legacy_sound", "strict_sound", builtIn, lookup, output}))
		reader.Condition = g.condition(reader.Type)
		reader.Condition.Reads = widened
	}
	g.add(reader)
	g.addUser(g.blocks[1])
	if reader.Condition != nil && g.chance(70) {
		g.add(Block{Type: output, Value: widened}) // what only a condition reads need not be widened at all
	}
}

type generator struct {
	*rand.Rand
	blocks []Block
}

func (g generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) add(block Block) {
	block.ID = len(g.blocks) + 1
	g.blocks = append(g.blocks, block)
}

// earlier picks one of the blocks so far that fit, favouring those with a fault.
func (g generator) earlier(fits func(Block) bool) (Block, bool) {
	var choices []Block
	for _, block := range g.blocks {
		if !fits(block) {
			continue
		}
		choices = append(choices, block)
		if block.isResource() && block.provider() != "" && block.fault() != "sound" {
			choices = append(choices, block, block)
		}
	}
	if len(choices) == 0 {
		return Block{}, false
	}
	return pick(g, choices), true
}

func (g generator) block(blockType string) Block {
	block := Block{Type: blockType, Value: g.expr(75)}
	if block.changesSerial() && g.chance(70) {
		block.Value = Expr{Changes: true, FirstOnly: g.chance(50)} // so that its rule applies
	}
	if block.isProvider() {
		block.Token = g.chance(50)
		return block
	}
	if g.chance(8) {
		block.Condition = g.condition(blockType)
	}
	if blockType == output {
		return block
	}
	if blockType == builtIn && block.Value.From != 0 {
		block.Value.Planted = g.chance(60) // an update prints the old output, which has lost its mark
	}
	g.place(&block)
	if other, ok := g.earlier(Block.isResource); ok && g.chance(10) {
		block.DependsOn = other.ID
	}
	if provider, ok := g.earlier(func(b Block) bool { return b.Type == block.provider() }); ok && g.chance(50) {
		block.Provider = provider.ID
	}
	if block.isResource() {
		g.addArguments(&block)
		g.addLifecycle(&block)
	}
	return block
}

// place decides the block's modules, its instances and its fate.
func (g generator) place(block *Block) {
	block.Depth = pick(g, []int{0, 0, 0, 0, 1, 2})
	if g.chance(30) {
		block.Repeat = pick(g, []string{"count", "for_each"})
		block.Sizes = pick(g, [][2]int{{1, 1}, {2, 2}, {2, 2}, {1, 2}, {2, 1}})
		block.Alike = g.chance(25) && block.Type != localFile // two would write one file
	}
	if g.chance(25) {
		block.Fate = pick(g, []Fate{added, added, removed, moved, imported})
	}
	cannotImport := !block.isResource() || block.provider() == "" || block.Repeat != ""
	if block.Fate == imported && cannotImport || block.Fate == moved && !block.isResource() {
		block.Fate = added
	}
	if (block.Repeat != "" || block.Fate == imported) && g.chance(50) {
		block.Gate = g.gate()
	}
}

func (g generator) addArguments(block *Block) {
	if block.Type == localFile {
		return // its value is its content, which forces replacement
	}
	// A volatile note is copied into private data, where the time could not be evened out.
	block.Stamped = block.Type != builtIn && block.fault() != "nested" && block.fault() != "volatile" && g.chance(10)
	if block.fault() == "nested" || block.Type != builtIn && g.chance(30) {
		block.Note = new(g.expr(60))
		block.NoteInSet = block.fault() == "nested" && g.chance(60)
	}
	if g.chance(35) {
		block.Keeper = new(g.expr(85))
	}
}

func (g generator) addLifecycle(block *Block) {
	block.CreateBeforeDestroy = g.chance(12)
	block.Provisioners = g.chance(12) || block.Type == localFile && g.chance(40)
	block.PreventDestroy = g.chance(6)
	if g.chance(15) {
		block.IgnoreChanges = pick(g, []string{"value", "keeper", "note", "note", "all"})
	}
	inRoot := func(b Block) bool { return b.isResource() && b.Depth == 0 }
	if other, ok := g.earlier(inRoot); ok && inRoot(*block) && g.chance(20) {
		block.TriggeredBy = other.ID
		if g.chance(60) {
			block.Trigger = pick(g, other.attributes())
		}
	}
}

// expr returns a reference with that chance, and otherwise a literal.
func (g generator) expr(percent int) Expr {
	source, ok := g.earlier(func(b Block) bool { return len(b.attributes()) > 0 })
	if !ok || !g.chance(percent) {
		return Expr{Changes: g.chance(50), FirstOnly: g.chance(30)}
	}
	return Expr{
		From:         source.ID,
		Attribute:    pick(g, source.attributes()),
		AllInstances: g.chance(40),
		Through:      pick(g, throughs),
		ViaLocal:     g.chance(20),
		Planted:      g.chance(5),
	}
}

// condition returns one that mostly reads what the plain engine knows in the update, and steadyplan may widen.
func (g generator) condition(blockType string) *Condition {
	reads := g.gate()
	if reads == nil || g.chance(25) {
		reads = new(g.expr(100))
	}
	kinds := []ConditionKind{precondition, postcondition, validation}
	if blockType == output {
		kinds = kinds[:1]
	}
	verdicts := []Verdict{holds, holds, holds, refuses, refuses, holdsWhileStale}
	return &Condition{Kind: pick(g, kinds), Reads: *reads, Verdict: pick(g, verdicts)}
}

// gate returns a reference that the plain engine will probably know in the update.
func (g generator) gate() *Expr {
	source, ok := g.earlier(func(b Block) bool {
		return b.isResource() && b.provider() != "" && b.Keeper == nil && b.TriggeredBy == 0 && b.Fate != added
	})
	if !ok {
		return nil
	}
	attribute := pick(g, source.attributes())
	if attribute == "token" || attribute == "value" && source.fault() != "sticky" {
		attribute = "fixed"
	}
	return &Expr{From: source.ID, Attribute: attribute, ViaLocal: g.chance(20)}
}

// provider returns the name of the test provider that serves the block, if any.
func (b Block) provider() string {
	provider, _, found := strings.Cut(b.Type, "_")
	if !found || b.Type == builtIn || b.Type == localFile {
		return ""
	}
	return provider
}

func (b Block) fault() string {
	_, fault, _ := strings.Cut(b.Type, "_")
	return fault
}

// attributes lists what readers may read, favouring what steadyplan widens.
func (b Block) attributes() []string {
	switch {
	case b.Type == builtIn:
		return []string{"output"}
	case b.Type == lookup:
		return []string{"token"}
	case b.Type == localFile:
		return []string{"content_md5", "filename"}
	case !b.isResource():
		return nil
	}
	switch b.fault() {
	case "volatile", "drifting":
		return []string{"serial", "serial", "serial", "fixed", "fixed", "token"}
	case "derived", "classed", "chancy":
		return []string{"digest", "digest", "digest", "fixed"}
	case "sticky":
		return []string{"value", "value", "token"}
	case "nested":
		return []string{"spec[0].endpoint", "spec[0].region", "fixed"}
	default:
		return []string{"token", "token", "token", "value", "fixed"}
	}
}
