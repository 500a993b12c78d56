package config

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// Contents is what one directory declares. All calls of the module share it.
type Contents struct {
	// Dir is relative to Options.Dir, with forward slashes.
	Dir string
	// Err is why the directory could not be read. It wraps fs.ErrNotExist for a module that is not installed.
	Err error
	// Declarations come in the order of the files.
	Declarations []*Declaration

	bySymbol map[string]*Declaration
	calls    []*Declaration
	// required holds required_providers, by local name.
	required       map[string]requirement
	providerBlocks []providerBlock
	// mentioners is built on first use.
	mentioners func() map[string][]*Declaration
}

// newContents takes the blocks apart, so the caller must not use them again. It passes over those that are of no
// interest, or that the engine will reject.
func newContents(dir string, blocks hclsyntax.Blocks, err error) *Contents {
	c := &Contents{Dir: dir, Err: err, bySymbol: map[string]*Declaration{}, required: map[string]requirement{}}
	c.mentioners = sync.OnceValue(c.indexMentioners)
	for _, block := range blocks {
		labels, known := topLevelBlocks[block.Type]
		if known && labels == len(block.Labels) {
			c.addBlock(block)
		}
	}
	// An override file declares a local again, and the last declaration wins.
	c.Declarations = slices.DeleteFunc(c.Declarations, func(d *Declaration) bool {
		return d.Kind.isReferable() && c.bySymbol[d.Symbol] != d
	})
	for _, d := range c.Declarations {
		if d.Kind == ModuleCall {
			c.calls = append(c.calls, d)
		}
	}
	return c
}

// topLevelBlocks gives the types of block that matter, and how many labels each has. The last two are of test files.
var topLevelBlocks = map[string]int{
	"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	"module": 1, "provider": 1, "variable": 1, "output": 1, "check": 1,
	"locals": 0, "import": 0, "terraform": 0,
	"run": 1, "mock_provider": 1,
}

func (c *Contents) addBlock(block *hclsyntax.Block) {
	switch block.Type {
	case "resource":
		c.add(decodeResource(Managed, "", block))
	case "data":
		c.add(decodeResource(Data, "data.", block))
	case "ephemeral":
		c.add(decodeResource(Ephemeral, "ephemeral.", block))
	case "module":
		c.add(decodeCall(block))
	case "variable":
		c.add(decodeVariable(block))
	case "output":
		c.add(decodeOutput(block))
	case "import":
		c.add(decodeImport(block))
	case "action":
		c.add(decodeAction(block))
	case "locals":
		for _, local := range syntax.Arguments(block.Body) {
			c.add(decodeLocal(local))
		}
	case "check":
		c.addCheck(block)
	case "provider":
		c.addProvider(block)
	case "terraform":
		c.addRequirements(block)
	}
}

func (c *Contents) add(d *Declaration) {
	c.Declarations = append(c.Declarations, d)
	if d.Kind.isReferable() {
		c.bySymbol[d.Symbol] = d
	}
}

func (c *Contents) addCheck(check *hclsyntax.Block) {
	assertions := newDeclaration(Check, "check.", check)
	assertions.addConditions(check.Body, "assert")
	c.add(assertions)
	for _, block := range check.Body.Blocks {
		if block.Type == "data" && len(block.Labels) == 2 {
			d := decodeResource(Data, "data.", block)
			d.InCheck = true
			c.add(d)
		}
	}
}

// Declared returns the declaration of a symbol such as local.x, or nil.
func (c *Contents) Declared(symbol string) *Declaration { return c.bySymbol[symbol] }

// Mentioning lists the declarations that refer to a symbol anywhere, depends_on included.
func (c *Contents) Mentioning(symbol string) []*Declaration { return c.mentioners()[symbol] }

func (c *Contents) indexMentioners() map[string][]*Declaration {
	index := map[string][]*Declaration{}
	for _, d := range c.Declarations {
		for _, symbol := range d.mentions() {
			earlier := index[symbol]
			if len(earlier) == 0 || earlier[len(earlier)-1] != d {
				index[symbol] = append(earlier, d)
			}
		}
	}
	return index
}
