package config

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// JSON files are turned into the native syntax tree, so that the rest of the
// package knows one syntax. Without a schema a provider's nested block looks
// like an object, and is kept as one unless it holds a dynamic block.

// jsonBlocks gives, by the place of a body, the language's own block types in
// it and how many labels each has.
var jsonBlocks = map[string]map[string]int{
	jsonTopLevel: topLevelBlocks,
	"resource":   {"lifecycle": 0, "connection": 0, "provisioner": 1},
	"data":       {"lifecycle": 0},
	"ephemeral":  {"lifecycle": 0},
	"module":     {"lifecycle": 0},
	"lifecycle":  {"precondition": 0, "postcondition": 0, "action_trigger": 0},
	"check":      {"data": 2, "assert": 0},
	"variable":   {"validation": 0},
	"output":     {"precondition": 0},
	"terraform":  {"required_providers": 0},
	"dynamic":    {"content": 0},
}

// jsonBare gives the arguments whose strings are expressions, not templates.
var jsonBare = map[string][]string{
	"resource":       {"depends_on", "provider"},
	"data":           {"depends_on", "provider"},
	"ephemeral":      {"depends_on", "provider"},
	"action":         {"provider"},
	"module":         {"depends_on", "providers"},
	"output":         {"depends_on"},
	"import":         {"to", "provider"},
	"variable":       {"type"},
	"lifecycle":      {"ignore_changes", "replace_triggered_by"},
	"action_trigger": {"actions"},
	"dynamic":        {"iterator"},
}

// The place of a body is the type of its block, or one of these.
const (
	jsonTopLevel = ""
	// jsonNested is the place of a body inside a provider's block.
	jsonNested = "nested"
)

// jsonSchemaBodies are the places whose contents a provider defines.
var jsonSchemaBodies = []string{"resource", "data", "ephemeral", "action", "provider", "content", jsonNested}

func parseJSON(text []byte, name string) (hclsyntax.Blocks, hcl.Diagnostics) {
	root, diags := json.ParseExpression(text, name)
	if diags.HasErrors() {
		return nil, diags
	}
	var blocks hclsyntax.Blocks
	for _, object := range jsonObjects(root) {
		blocks = append(blocks, jsonBody(object, jsonTopLevel).Blocks...)
	}
	return blocks, nil
}

// jsonObjects returns an object itself, or the objects in an array.
func jsonObjects(value hcl.Expression) []hcl.Expression {
	if _, diags := hcl.ExprMap(value); !diags.HasErrors() {
		return []hcl.Expression{value}
	}
	var objects []hcl.Expression
	items, _ := hcl.ExprList(value)
	for _, item := range items {
		objects = append(objects, jsonObjects(item)...)
	}
	return objects
}

type jsonProperty struct {
	name  string
	at    hcl.Range
	value hcl.Expression
}

// jsonProperties lists the properties of an object, or of all the objects in an array.
func jsonProperties(value hcl.Expression) []jsonProperty {
	var properties []jsonProperty
	for _, object := range jsonObjects(value) {
		pairs, _ := hcl.ExprMap(object)
		for _, pair := range pairs {
			name, _ := pair.Key.Value(nil)
			properties = append(properties, jsonProperty{name.AsString(), pair.Key.Range(), pair.Value})
		}
	}
	return properties
}

// jsonBody sorts the properties of an object into arguments and blocks.
func jsonBody(object hcl.Expression, place string) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	hasSchema := slices.Contains(jsonSchemaBodies, place)
	for _, property := range jsonProperties(object) {
		block := hclsyntax.Block{Type: property.name, TypeRange: property.at}
		labels, isBlock := jsonBlocks[place][property.name]
		switch {
		case property.name == "//":
			// A comment.
		case isBlock:
			body.Blocks = append(body.Blocks, jsonBlockList(block, property.value, labels, property.name)...)
		case hasSchema && isJSONDynamic(property):
			body.Blocks = append(body.Blocks, jsonBlockList(block, property.value, 1, "dynamic")...)
		case hasSchema && holdsJSONDynamic(property.value):
			body.Blocks = append(body.Blocks, jsonBlockList(block, property.value, 0, jsonNested)...)
		default:
			addJSONArgument(body, property, slices.Contains(jsonBare[place], property.name))
		}
	}
	return body
}

func addJSONArgument(body *hclsyntax.Body, property jsonProperty, bare bool) {
	expr := jsonExpression(property.value, bare)
	// A name that comes twice can only be a block type, with several blocks.
	if earlier := body.Attributes[property.name]; earlier != nil {
		expr = joinLists(earlier.Expr, expr, earlier.SrcRange)
	}
	body.Attributes[property.name] = &hclsyntax.Attribute{
		Name:      property.name,
		Expr:      expr,
		SrcRange:  property.at,
		NameRange: property.at,
	}
}

// jsonBlockList makes blocks like header from a value that has one level of objects for each label still to come.
func jsonBlockList(header hclsyntax.Block, value hcl.Expression, labels int, place string) hclsyntax.Blocks {
	var blocks hclsyntax.Blocks
	if labels > 0 {
		for _, label := range jsonProperties(value) {
			labelled := header
			labelled.Labels = append(slices.Clone(header.Labels), label.name)
			labelled.TypeRange = label.at
			blocks = append(blocks, jsonBlockList(labelled, label.value, labels-1, place)...)
		}
		return blocks
	}
	for _, object := range jsonObjects(value) {
		block := header
		block.Body = jsonBody(object, place)
		block.CloseBraceRange = object.Range()
		blocks = append(blocks, &block)
	}
	return blocks
}

// isJSONDynamic tells dynamic blocks from an argument that happens to be called dynamic.
func isJSONDynamic(property jsonProperty) bool {
	if property.name != "dynamic" {
		return false
	}
	for _, block := range jsonProperties(property.value) {
		for _, argument := range jsonProperties(block.value) {
			if argument.name == "for_each" {
				return true
			}
		}
	}
	return false
}

// holdsJSONDynamic reports whether there is a dynamic block at any depth, which shows that the value is a block.
func holdsJSONDynamic(value hcl.Expression) bool {
	return slices.ContainsFunc(jsonProperties(value), func(p jsonProperty) bool {
		return isJSONDynamic(p) || holdsJSONDynamic(p.value)
	})
}

// jsonExpression converts a value. With bare, a string that has no interpolation is an expression too.
func jsonExpression(value hcl.Expression, bare bool) hclsyntax.Expression {
	if items, diags := hcl.ExprList(value); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: value.Range()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, jsonExpression(item, bare))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(value); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: value.Range()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   jsonExpression(pair.Key, false),
				ValueExpr: jsonExpression(pair.Value, bare),
			})
		}
		return object
	}
	literal, _ := value.Value(nil)
	if literal.Type() == cty.String {
		if expr, ok := parseJSONString(literal.AsString(), value.Range(), bare); ok {
			return expr
		}
	}
	return &hclsyntax.LiteralValueExpr{Val: literal, SrcRange: value.Range()}
}

// parseJSONString fails on a string that is plain text, as a description may be.
func parseJSONString(text string, at hcl.Range, bare bool) (hclsyntax.Expression, bool) {
	parse := hclsyntax.ParseExpression
	if strings.Contains(text, "${") || strings.Contains(text, "%{") {
		parse = hclsyntax.ParseTemplate
	} else if !bare {
		return nil, false
	}
	expr, diags := parse([]byte(text), at.Filename, at.Start)
	return expr, !diags.HasErrors()
}
