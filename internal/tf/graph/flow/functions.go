package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/config/syntax"
)

// traits is what is known about a function of the language. The zero value needs all of every argument.
type traits struct {
	// arguments tells how each argument gets into the result. The last entry stands for all further ones.
	arguments []operation
	// indexes says that the second argument is a key into the first.
	indexes bool
	// catches says that the function passes over arguments that fail.
	catches bool
	// readsFile says that the first argument names a file, and impure that each call gives another result.
	readsFile, impure bool
}

func takes(arguments ...operation) traits { return traits{arguments: arguments} }

// functions is the only table of them, for both ways of reading.
var functions = map[string]traits{
	"coalesce":        takes(unchanged),
	"coalescelist":    takes(unchanged),
	"concat":          takes(reordered),
	"element":         takes(anyElement, needsAll),
	"ephemeralasnull": takes(unchanged),
	"flatten":         takes(flat),
	"keys":            takes(needsShape),
	"length":          takes(needsLength),
	"lookup":          {arguments: []operation{anyElement, needsAll, unchanged}, indexes: true},
	"merge":           takes(unchanged),
	"nonsensitive":    takes(unchanged),
	"one":             takes(onlyElement),
	"reverse":         takes(reordered),
	"sensitive":       takes(unchanged),
	"slice":           takes(reordered, needsAll),
	"tolist":          takes(asList),
	"tomap":           takes(unchanged),
	"toset":           takes(asSet),
	"values":          takes(asValues),
	"zipmap":          takes(needsAll, asMap),

	"can": {catches: true},
	"try": {arguments: []operation{ifWhollyKnown}, catches: true},

	"bcrypt": {impure: true}, "timestamp": {impure: true}, "uuid": {impure: true},

	"file": {readsFile: true}, "filebase64": {readsFile: true}, "filebase64sha256": {readsFile: true},
	"filebase64sha512": {readsFile: true}, "fileexists": {readsFile: true}, "filemd5": {readsFile: true},
	"fileset": {readsFile: true}, "filesha1": {readsFile: true}, "filesha256": {readsFile: true},
	"filesha512": {readsFile: true}, "templatefile": {readsFile: true},
}

func (s scope) call(e *hclsyntax.FunctionCallExpr) Flow {
	name := syntax.FunctionName(e)
	f := functions[name]
	var result either
	if f.impure {
		result = append(result, Call{Name: name, Pos: config.PosOf(e.NameRange)})
	}
	if f.readsFile && len(e.Args) > 0 {
		file := s.ifUnbound(e.Args[0])
		result = append(result, Call{Name: name, ReadsFile: true, File: file, Pos: config.PosOf(e.NameRange)})
	}
	if f.catches {
		result = append(result, onOldEngines{s.mentioned(e)})
	}
	for i, arg := range e.Args {
		value := s.translate(arg)
		if e.ExpandFinal && i == len(e.Args)-1 {
			value = onlyElement.of(value)
		}
		result = append(result, f.operationOn(e, i).of(value))
	}
	return result
}

// operationOn tells how one argument of a call gets into the result.
func (f traits) operationOn(e *hclsyntax.FunctionCallExpr, i int) operation {
	switch {
	case len(f.arguments) == 0:
		return needsAll
	case e.ExpandFinal && len(f.arguments) > 1:
		return needsAll // it is not known which argument is which
	case f.indexes && i == 0 && len(e.Args) > 1:
		return partAt(syntax.KeyStep(e.Args[1]))
	default:
		return f.arguments[min(i, len(f.arguments)-1)]
	}
}

// ifUnbound returns nil if the expression mentions a name of the scope.
func (s scope) ifUnbound(expr syntax.Expression) syntax.Expression {
	if slices.ContainsFunc(hclsyntax.Variables(expr), func(t hcl.Traversal) bool { return s[t.RootName()] != nil }) {
		return nil
	}
	return expr
}
