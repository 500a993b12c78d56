package scenario

import "fmt"

// expr writes an expression of the block b, or nothing for nil. A reference to
// a block that does not exist at this step is written as a literal.
func (w *writer) expr(b Block, e *Expr) string {
	if e == nil {
		return ""
	}
	source, ok := w.find(e.From)
	if !ok {
		return w.literal(b, *e)
	}
	text := w.reference(source, *e)
	if e.Through != "" {
		text = fmt.Sprintf(e.Through, text)
	}
	if e.Planted {
		text = fmt.Sprintf(`"${%s}+${var.%s}"`, text, w.scenario.SensitiveVariable())
	}
	if !e.ViaLocal {
		return text
	}
	w.locals++
	local := fmt.Sprintf("%s_%d", w.name(b), w.locals)
	w.toRoot(hclBlock("locals", set(local, text)))
	return "local." + local
}

func (w *writer) literal(b Block, e Expr) string {
	before, after := `"`+Secret+`-1"`, `"`+Changed+`"`
	switch {
	case !e.Changes || w.step == Create:
		return before
	case e.FirstOnly && b.Repeat != "":
		return fmt.Sprintf("%s == %s ? %s : %s", b.instanceKey(), b.firstKey(), after, before)
	default:
		return after
	}
}

func (w *writer) reference(source Block, e Expr) string {
	attribute := "." + e.Attribute
	if source.Depth > 0 {
		attribute = ".it" + attribute
	}
	if e.AllInstances && source.Repeat != "" {
		return fmt.Sprintf(`join("+", [for one in %s : one%s])`, w.address(source), attribute)
	}
	return w.address(source) + source.firstIndex() + attribute
}

// address returns what the root module calls the block, or the module around it.
func (w *writer) address(b Block) string {
	if b.Depth > 0 {
		return "module." + w.label(b)
	}
	return b.localAddress(w.label(b))
}

func (b Block) localAddress(label string) string {
	if b.Type == lookup {
		return "data." + b.Type + "." + label
	}
	return b.Type + "." + label
}

// instanceKey returns the expression for an instance's own key.
func (b Block) instanceKey() string {
	if b.Repeat == "count" {
		return "count.index"
	}
	return "each.key"
}

func (b Block) firstKey() string {
	if b.Repeat == "count" {
		return "0"
	}
	return `"a"`
}

func (b Block) firstIndex() string {
	if b.Repeat == "" {
		return ""
	}
	return "[" + b.firstKey() + "]"
}
