package flow

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// operation makes one value from another. Its two halves say the same thing, one for each way of reading.
type operation struct {
	// forward takes the unknown parts of the operand, and gives those of the result.
	forward func(operand *Mask) *Mask
	// backward takes a part of the result, and gives the part of the operand that it is made from.
	backward func(wanted attrpath.Path) attrpath.Path
}

func (o operation) of(operand Flow) Flow { return derived{o, operand} }

// These operations pass parts of their operand on.
var (
	unchanged   = operation{func(m *Mask) *Mask { return m }, samePart}
	anyElement  = operation{(*Mask).elements, inAnyElement}
	onlyElement = operation{unlessLengthUnknown((*Mask).elements), inAnyElement}
	splatItem   = operation{(*Mask).splatItem, inAnyElement}
	// anyKey is a key in an iteration.
	anyKey = operation{(*Mask).keys, itsKeys}
	// asList keeps the order of a list, and reordered does not.
	asList    = operation{unlessLengthUnknown(unchanged.forward), inMovedElement}
	reordered = operation{unlessLengthUnknown(collectedAs(List)), inMovedElement}
	asValues  = operation{collectedAs(List), inMovedElement}
	asMap     = operation{unlessLengthUnknown(collectedAs(Object)), inMovedElement}
	asSet     = operation{(*Mask).asSet, inSetElement}
	flat      = operation{(*Mask).flattened, everything}
	// ifWhollyKnown gives its operand, but gives up on one that is unknown in any part.
	ifWhollyKnown = operation{needsAll.forward, samePart}
)

// These operations give a result that is wholly unknown unless something about their operand is known.
var (
	needsAll = operation{unknownIf(func(m *Mask) bool { return m != nil }), everything}
	// needsShape does not look inside its operand.
	needsShape  = operation{unknownIf(func(m *Mask) bool { return m == Unknown }), itsKeys}
	needsLength = operation{unknownIf((*Mask).lengthUnknown), itsKeys}
	needsKeys   = operation{unknownIf((*Mask).keysUnknown), itsKeys}
)

// partAt selects an attribute or an element.
func partAt(path ...attrpath.Step) operation {
	return operation{
		func(m *Mask) *Mask { return m.at(path...) },
		func(wanted attrpath.Path) attrpath.Path { return slices.Concat(path, wanted) },
	}
}

// Converted is a value as a variable with a type constraint receives it.
func Converted(value Flow, to cty.Type) Flow {
	backward := func(wanted attrpath.Path) attrpath.Path {
		// What was written as a list may have become a set, whose keys are its elements.
		if at := slices.Index(wanted, onlyKeys); at >= 0 && mayBeSetAt(to, wanted[:at]) {
			return wanted[:at]
		}
		return wanted
	}
	return operation{func(m *Mask) *Mask { return m.convert(to) }, backward}.of(value)
}

func mayBeSetAt(ty cty.Type, path attrpath.Path) bool {
	switch {
	case len(path) == 0:
		return ty.IsSetType()
	case ty.IsCollectionType():
		return mayBeSetAt(ty.ElementType(), path[1:])
	case ty.IsObjectType() && ty.HasAttribute(path[0].Name):
		return mayBeSetAt(ty.AttributeType(path[0].Name), path[1:])
	default:
		return ty.IsObjectType() || ty.IsTupleType()
	}
}

func unknownIf(test func(*Mask) bool) func(*Mask) *Mask {
	return func(m *Mask) *Mask {
		if test(m) {
			return Unknown
		}
		return nil
	}
}

func unlessLengthUnknown(forward func(*Mask) *Mask) func(*Mask) *Mask {
	return func(m *Mask) *Mask {
		if m.lengthUnknown() {
			return Unknown
		}
		return forward(m)
	}
}

func collectedAs(forms Form) func(*Mask) *Mask {
	return func(m *Mask) *Mask { return m.collectedAs(forms) }
}

func samePart(wanted attrpath.Path) attrpath.Path { return wanted }

func everything(attrpath.Path) attrpath.Path { return nil }

func itsKeys(attrpath.Path) attrpath.Path { return attrpath.Path{onlyKeys} }

func inAnyElement(wanted attrpath.Path) attrpath.Path {
	return attrpath.Path{attrpath.Any()}.With(wanted...)
}

// inMovedElement is for a result that has the operand's elements under other keys.
func inMovedElement(wanted attrpath.Path) attrpath.Path {
	if WantsKeys(wanted) {
		return wanted
	}
	return inAnyElement(dropFirst(wanted))
}

// inSetElement does not ask for keys, since those of a set are its elements.
func inSetElement(wanted attrpath.Path) attrpath.Path { return inAnyElement(dropFirst(wanted)) }

func dropFirst(path attrpath.Path) attrpath.Path { return path[min(1, len(path)):] }
