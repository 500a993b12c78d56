package scenario

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Requirements is the terraform block of the root module and of every other.
const Requirements = `terraform {
  required_providers {
    legacy = { source = "steadyplan/legacy" }
    strict = { source = "steadyplan/strict" }
  }
}
`

// Rules is a .steadyplan.hcl for the volatile types. It names fixed too, which
// never changes, since a user's rule may well be wider than it has to be.
const Rules = `rule "legacy-serial" {
  provider   = "steadyplan/legacy"
  resource   = "legacy_volatile"
  attributes = ["serial", "fixed"]
}

rule "strict-serial" {
  provider   = "steadyplan/strict"
  resource   = "strict_volatile"
  attributes = ["serial", "fixed"]
}
`

// Files returns the scenario's configuration at a step, by path. A module is in
// a directory of the name that calls it. Requirements is left to the caller.
func (s Scenario) Files(step Step) map[string]string {
	w := &writer{scenario: s, step: step, files: map[string]string{}}
	w.variables()
	for _, block := range s.Blocks {
		if block.existsIn(step) {
			w.block(block)
		}
	}
	for name, text := range w.files {
		w.files[name] = string(hclwrite.Format([]byte(text)))
	}
	return w.files
}

// writer writes one scenario at one step.
type writer struct {
	scenario Scenario
	step     Step
	files    map[string]string
	locals   int
}

// arguments holds the expressions of a resource. An empty one is left out.
type arguments struct {
	name, value, note, keeper string
	// checked is what the block's condition reads. Only a module takes it as an argument.
	checked string
}

func (a arguments) lines() []string {
	return []string{set("name", a.name), set("value", a.value), set("note", a.note), set("keeper", a.keeper)}
}

// asVariables returns what stands for the arguments within a module.
func (a arguments) asVariables() arguments {
	inner := arguments{name: "var.name", value: "var.value"}
	if a.note != "" {
		inner.note = "var.note"
	}
	if a.keeper != "" {
		inner.keeper = "var.keeper"
	}
	if a.checked != "" {
		inner.checked = "var.checked"
	}
	return inner
}

func set(name, expr string) string {
	if expr == "" {
		return ""
	}
	return name + " = " + expr
}

// hclBlock joins the lines that are not empty into a block.
func hclBlock(header string, lines ...string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return header + " {\n" + strings.Join(lines, "\n") + "\n}"
}

// RootFile returns the name of the scenario's one file in the root module.
func (s Scenario) RootFile() string { return fmt.Sprintf("s%d.tf", s.Seed) }

func (w *writer) toRoot(text string) { w.files[w.scenario.RootFile()] += text + "\n\n" }

func (w *writer) name(b Block) string { return Owner{w.scenario.Seed, b.ID}.String() }

// label is the block's name in the root module, which a move changes.
func (w *writer) label(b Block) string {
	if b.Fate == moved && w.step == Create {
		return w.name(b) + "_old"
	}
	return w.name(b)
}

// find returns the block with that ID, if it exists at this step.
func (w *writer) find(id int) (Block, bool) {
	for _, block := range w.scenario.Blocks {
		if block.ID == id {
			return block, block.existsIn(w.step)
		}
	}
	return Block{}, false
}

func (w *writer) variables() {
	w.toRoot(hclBlock(fmt.Sprintf("variable %q", w.scenario.SensitiveVariable()), "sensitive = true"))
	if slices.ContainsFunc(w.scenario.Blocks, func(b Block) bool { return b.Token }) {
		header := fmt.Sprintf("variable %q", w.scenario.EphemeralVariable())
		w.toRoot(hclBlock(header, "ephemeral = true", `default = ""`))
	}
}

// token writes a provider's ephemeral resource, if it has one, and returns the reference to its token.
func (w *writer) token(b Block) string {
	if !b.Token {
		return ""
	}
	header := fmt.Sprintf(`ephemeral "strict_token" %q`, w.name(b))
	w.toRoot(hclBlock(header, set("name", w.instanceName(b)), set("password", "var."+w.scenario.EphemeralVariable())))
	return "ephemeral.strict_token." + w.name(b) + ".token"
}

// note writes the block's note, with the time of the plan if it is stamped. A needy resource's names the
// file that it depends on.
func (w *writer) note(b Block) string {
	note := w.expr(b, b.Note)
	switch {
	case b.fault() == "needy":
		return fmt.Sprintf(`"%s/%s"`, FilesDir, Owner{w.scenario.Seed, b.DependsOn})
	case !b.Stamped:
		return note
	case note == "":
		return "plantimestamp()"
	default:
		return fmt.Sprintf(`"${%s} ${plantimestamp()}"`, note)
	}
}

func (w *writer) block(b Block) {
	value, checked := w.expr(b, &b.Value), w.checked(b)
	switch {
	case b.isProvider():
		alias := fmt.Sprintf("alias = %q", w.name(b))
		w.toRoot(hclBlock(fmt.Sprintf("provider %q", b.Type), alias, set("label", value), set("token", w.token(b))))
	case b.Type == output:
		condition := w.condition(b, checked, precondition)
		w.toRoot(hclBlock(fmt.Sprintf("output %q", w.name(b)), set("value", value), "sensitive = true", condition))
	default:
		args := arguments{w.instanceName(b), value, w.note(b), w.expr(b, b.Keeper), checked}
		if b.Depth == 0 {
			w.toRoot(w.resource(b, w.label(b), args, w.metaArguments(b)))
			w.validatedVariable(b, checked)
		} else {
			w.toRoot(moduleCall(w.label(b), args, w.metaArguments(b)))
			w.module(b, w.label(b), b.Depth, args.asVariables())
		}
		w.fate(b)
	}
}

func (w *writer) instanceName(b Block) string {
	if b.Repeat == "" || b.Alike {
		return fmt.Sprintf("%q", w.name(b))
	}
	return fmt.Sprintf(`"%s-${%s}"`, w.name(b), b.instanceKey())
}

// metaArguments returns the lines that go in the root module, be it on a
// resource or on a module call.
func (w *writer) metaArguments(b Block) []string {
	lines := []string{w.repetition(b)}
	if provider, ok := w.find(b.Provider); ok {
		alias := provider.Type + "." + w.name(provider)
		if b.Depth == 0 {
			lines = append(lines, set("provider", alias))
		} else {
			lines = append(lines, fmt.Sprintf("providers = { %s = %s }", provider.Type, alias))
		}
	}
	if other, ok := w.find(b.DependsOn); ok {
		lines = append(lines, fmt.Sprintf("depends_on = [%s]", w.address(other)))
	}
	return lines
}

func (w *writer) repetition(b Block) string {
	size := b.Sizes[1]
	if w.step == Create {
		size = b.Sizes[0]
	}
	switch b.Repeat {
	case "count":
		return set("count", w.gated(b, fmt.Sprint(size), "3"))
	case "for_each":
		keys := strings.Join([]string{`"a"`, `"b"`}[:size], ", ")
		return set("for_each", "toset("+w.gated(b, "["+keys+"]", `["c"]`)+")")
	default:
		return ""
	}
}

// gated makes an expression wait for the block's gate, without changing its result.
func (w *writer) gated(b Block, expr, never string) string {
	if b.Gate == nil || w.step == Create && !b.GatesCreate {
		return expr
	}
	// A sensitive value is refused here, and an upstream block may have made this one so.
	condition := fmt.Sprintf(`nonsensitive(sensitive(%s == "never"))`, w.expr(b, b.Gate))
	return fmt.Sprintf("%s ? %s : %s", condition, never, expr)
}

func (w *writer) resource(b Block, label string, args arguments, meta []string) string {
	var body []string
	lifecycle := []string{w.lifecycle(b, args.checked)}
	switch {
	case b.Type == lookup:
		return hclBlock(fmt.Sprintf("data %q %q", b.Type, label), slices.Concat(meta, args.lines(), lifecycle)...)
	case b.Type == localFile:
		body = []string{fmt.Sprintf(`filename = "%s/${%s}"`, FilesDir, args.name), set("content", args.value)}
	case b.Type == builtIn:
		body = []string{set("input", args.value), set("triggers_replace", args.keeper)}
	case b.fault() == "nested":
		spec := w.spec(b, args.note)
		args.note = ""
		body = append(args.lines(), spec)
	default:
		body = args.lines()
	}
	header := fmt.Sprintf("resource %q %q", b.Type, label)
	return hclBlock(header, slices.Concat(meta, body, lifecycle, w.provisioners(b))...)
}

// FilesDir is where each local_file is written, under its block's name.
const FilesDir = "files"

// ProvisionerLog is the file to which each provisioner adds a line, with its block's name and its occasion.
const ProvisionerLog = "provisioned"

func (w *writer) provisioners(b Block) []string {
	if !b.Provisioners {
		return nil
	}
	var blocks []string
	for _, when := range []string{"create", "destroy"} {
		command := fmt.Sprintf(`command = "echo %s %s >>%s"`, w.name(b), when, ProvisionerLog)
		blocks = append(blocks, hclBlock(`provisioner "local-exec"`, set("when", when), command))
	}
	return blocks
}

// spec returns a nested resource's block. Its flags change in the update, right
// beside the note, so that a widening may hide them.
func (w *writer) spec(b Block, note string) string {
	endpoint, secret := note, `"`+Secret+`"`
	if b.NoteInSet {
		endpoint, secret = secret, endpoint
	}
	flag := fmt.Sprint("flag = ", w.step != Create)
	return hclBlock("spec",
		set("endpoint", endpoint),
		`region = "north"`,
		hclBlock("entry", `key = "first"`, set("secret", secret)),
		hclBlock("entry", `key = "second"`, flag),
	)
}

func (w *writer) lifecycle(b Block, checked string) string {
	var lines []string
	if b.CreateBeforeDestroy {
		lines = append(lines, "create_before_destroy = true")
	}
	if b.PreventDestroy && w.step != Destroy {
		lines = append(lines, "prevent_destroy = true")
	}
	if b.IgnoreChanges != "" {
		lines = append(lines, set("ignore_changes", b.ignored()))
	}
	if other, ok := w.find(b.TriggeredBy); ok {
		trigger := w.address(other)
		if b.Trigger != "" {
			trigger += other.firstIndex() + "." + b.Trigger
		}
		lines = append(lines, fmt.Sprintf("replace_triggered_by = [%s]", trigger))
	}
	if condition := w.condition(b, checked, precondition, postcondition); condition != "" {
		lines = append(lines, condition)
	}
	if len(lines) == 0 {
		return ""
	}
	return hclBlock("lifecycle", lines...)
}

// ignored returns ignore_changes in the names that the block's type has.
func (b Block) ignored() string {
	switch {
	case b.IgnoreChanges == "all":
		return "all"
	case b.Type == localFile:
		return "[content]"
	case b.Type == builtIn && b.IgnoreChanges == "keeper":
		return "[triggers_replace]"
	case b.Type == builtIn:
		return "[input]"
	case b.fault() == "nested" && b.IgnoreChanges == "note":
		return "[spec[0].endpoint]"
	default:
		return "[" + b.IgnoreChanges + "]"
	}
}

func moduleCall(label string, args arguments, meta []string) string {
	source := []string{fmt.Sprintf(`source = "./%s"`, label)}
	lines := append(args.lines(), set("checked", args.checked))
	return hclBlock(fmt.Sprintf("module %q", label), slices.Concat(source, meta, lines)...)
}

// module writes the module in dir, and any within it. Each has the resource as its output "it".
func (w *writer) module(b Block, dir string, depth int, args arguments) {
	var content, result, validated string
	if depth > 1 {
		content, result = moduleCall("inner", args, nil), "module.inner.it"
		w.module(b, path.Join(dir, "inner"), depth-1, args)
	} else {
		content, result = w.resource(b, w.name(b), args, nil), b.localAddress(w.name(b))
		validated = w.condition(b, args.checked, validation)
	}
	parts := []string{Requirements}
	for _, variable := range []string{"name", "value", "note", "keeper"} {
		parts = append(parts, fmt.Sprintf("variable %q { default = null }", variable))
	}
	if args.checked != "" {
		parts = append(parts, hclBlock(`variable "checked"`, validated))
	}
	parts = append(parts, content, hclBlock(`output "it"`, set("value", result)))
	w.files[path.Join(dir, "main.tf")] = strings.Join(parts, "\n") + "\n"
}

// fate writes the moved or import block that the update needs.
func (w *writer) fate(b Block) {
	if w.step != Update {
		return
	}
	switch b.Fate {
	case moved:
		w.toRoot(hclBlock("moved", set("from", w.address(b)+"_old"), set("to", w.address(b))))
	case imported:
		target := b.localAddress(w.name(b))
		if b.Depth > 0 {
			target = w.address(b) + strings.Repeat(".module.inner", b.Depth-1) + "." + target
		}
		w.toRoot(hclBlock("import", set("to", target), set("id", w.gated(b, w.instanceName(b), `"other"`))))
	}
}
