package example

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/textfile"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// module is one directory's configuration, and what its expressions can refer to.
type module struct {
	dir        string
	blocks     hcl.Blocks
	scope      *hcl.EvalContext
	unreadable []string
}

var topLevel = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "locals"},
}}

// readModule reads the files of one directory.
func readModule(files []string) *module {
	m := &module{dir: filepath.Dir(files[0])}
	for _, name := range files {
		m.readFile(name)
	}
	here := cty.StringVal(filepath.ToSlash(m.dir))
	m.scope = &hcl.EvalContext{
		Functions: functions(m.dir),
		Variables: map[string]cty.Value{
			"path": cty.ObjectVal(map[string]cty.Value{"module": here, "root": here, "cwd": here}),
		},
	}
	m.scope.Variables["var"] = m.variableDefaults()
	m.evaluateLocals()
	return m
}

func (m *module) readFile(name string) {
	content, err := readRegular(name)
	if err != nil {
		m.unreadable = append(m.unreadable, name)
		return
	}
	file, problems := parse(textfile.Decode(content), name)
	if problems.HasErrors() {
		// The message may quote the file, so only the place is kept.
		if place := problems[0].Subject; place != nil {
			name = fmt.Sprintf("%s:%d", name, place.Start.Line)
		}
		m.unreadable = append(m.unreadable, name)
		return
	}
	found, _, _ := file.Body.PartialContent(topLevel) // a block with the wrong labels is no example
	m.blocks = append(m.blocks, found.Blocks...)
}

func parse(text []byte, name string) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(name, ".json") {
		return json.Parse(text, name)
	}
	return hclsyntax.ParseConfig(text, name, hcl.InitialPos)
}

func (m *module) variableDefaults() cty.Value {
	defaults := map[string]cty.Value{}
	wanted := &hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "default"}}}
	for _, block := range m.blocks.OfType("variable") {
		defaults[block.Labels[0]] = cty.DynamicVal
		found, _, _ := block.Body.PartialContent(wanted)
		if attribute := found.Attributes["default"]; attribute != nil {
			defaults[block.Labels[0]] = m.evaluate(attribute.Expr)
		}
	}
	return cty.ObjectVal(defaults)
}

// evaluateLocals makes several passes, since locals refer to each other in any order.
func (m *module) evaluateLocals() {
	const longestChain = 10
	expressions, locals := map[string]hcl.Expression{}, map[string]cty.Value{}
	for _, block := range m.blocks.OfType("locals") {
		attributes, _ := block.Body.JustAttributes()
		for name, attribute := range attributes {
			expressions[name], locals[name] = attribute.Expr, cty.DynamicVal
		}
	}
	for range longestChain {
		m.scope.Variables["local"] = cty.ObjectVal(locals)
		for name, expression := range expressions {
			if !locals[name].IsWhollyKnown() {
				locals[name] = m.evaluate(expression)
			}
		}
	}
	m.scope.Variables["local"] = cty.ObjectVal(locals)
}

// evaluate returns an expression's value, unknown as far as it refers to
// anything else than variables, locals and paths.
func (m *module) evaluate(expression hcl.Expression) cty.Value {
	scope := m.scope.NewChild()
	scope.Variables = map[string]cty.Value{}
	for _, reference := range expression.Variables() {
		if _, known := m.scope.Variables[reference.RootName()]; !known {
			scope.Variables[reference.RootName()] = cty.DynamicVal
		}
	}
	value, problems := expression.Value(scope)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	return value
}

// evaluateBody turns a body into an object. A dynamic block counts once.
func (m *module) evaluateBody(body hcl.Body) cty.Value {
	members := map[string]cty.Value{}
	attributes, _ := body.JustAttributes() // it objects to blocks, but returns the rest
	for name, attribute := range attributes {
		members[name] = m.evaluate(attribute.Expr)
	}
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		return cty.ObjectVal(members) // in JSON, blocks read as attributes
	}
	blocks := map[string][]cty.Value{}
	for _, block := range native.Blocks {
		name, content := block.Type, block.Body
		if name == "dynamic" && len(block.Labels) == 1 && len(content.Blocks) == 1 {
			name, content = block.Labels[0], content.Blocks[0].Body
		}
		blocks[name] = append(blocks[name], m.evaluateBody(content))
	}
	for name, objects := range blocks {
		members[name] = cty.TupleVal(objects)
	}
	return cty.ObjectVal(members)
}

func looksLikePath(text string) bool { return isWord(text) && strings.ContainsAny(text, "./") }

// isWord reports whether text has more than the dots and slashes that name any directory.
func isWord(text string) bool { return strings.Trim(text, "./") != "" }

// withAbsolutePaths spells out the chosen strings that name a file in the
// module, since the provider will not run in the module's directory.
func (m *module) withAbsolutePaths(body cty.Value, chosen func(string) bool) cty.Value {
	changed, _ := cty.Transform(body, func(_ cty.Path, value cty.Value) (cty.Value, error) {
		if value.Type() != cty.String || !values.Present(value) {
			return value, nil
		}
		text := value.AsString()
		if filepath.IsAbs(text) || !chosen(text) {
			return value, nil
		}
		path := filepath.Join(m.dir, text)
		if _, err := os.Stat(path); err == nil {
			value = cty.StringVal(filepath.ToSlash(path))
		}
		return value, nil
	})
	return changed
}
