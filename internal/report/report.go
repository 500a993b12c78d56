// Package report holds what steadyplan has to say about a run, and writes it
// as JSON, text or Markdown. A report holds addresses and paths, never values.
//
// The guard, the diagnosis and the runs fill it in. It imports none of them, and decides nothing.
package report

import (
	"encoding/json"
	"io"
)

// Version is the version of the JSON format. Fields are only ever added.
const Version = 1

// Report is the one format of STEADYPLAN_REPORT, explain --json and probe --json.
type Report struct {
	Version int `json:"version"`
	// Run is set by a command that plans, also if there is nothing else to say.
	Run      *Run       `json:"run,omitempty"`
	Repairs  []Repair   `json:"repairs"`
	Findings []Finding  `json:"findings"` // most serious first
	Withheld []Withheld `json:"withheld,omitempty"`
	// Actions lists the resources whose action is not the one in the plain engine's plan.
	Actions  []ActionChange `json:"actions,omitempty"`
	Shielded []Shielded     `json:"shielded,omitempty"`
	Readers  []Reader       `json:"readers,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	// TaintReplacements and LateReplacements are what a reviewer would not expect of the plan.
	TaintReplacements []TaintReplacement `json:"taint_replacements,omitempty"`
	LateReplacements  []LateReplacement  `json:"late_replacements,omitempty"`
	// Tolerated lists the results that were accepted with a warning. The engine has shown those.
	Tolerated []Tolerated `json:"tolerated,omitempty"`
	// Progress is set after an apply that stopped early.
	Progress *Progress `json:"progress,omitempty"`
	// Finish is set if apply -finish met a fault.
	Finish *Finish `json:"finish,omitempty"`
	// Stages is set with -stages, and if an apply at a terminal went on in stages.
	Stages *Stages `json:"stages,omitempty"`
}

// Repair is one path of one resource type that was widened in a plan.
type Repair struct {
	Repair string `json:"repair"`
	Type   string `json:"type"`
	Path   string `json:"path"`
	Reason string `json:"reason,omitempty"`
	Rule   string `json:"rule,omitempty"`
	// Addresses lists the instances. It is empty in a run that cannot be rehearsed.
	Addresses []string `json:"addresses,omitempty"`
	// Replaces lists the readers that are replaced because of the widening.
	Replaces []string `json:"replaces,omitempty"`
	// Hides lists the arguments inside Path that change, but no longer show in the plan.
	Hides []string `json:"hides,omitempty"`
	Origin
}

// Origin is the unknown values that lie behind a repair. It is empty for one that has another cause.
type Origin struct {
	// Unknown lists the resource's arguments that are not known yet. The provider's plan leans on at least one.
	Unknown []string `json:"unknown,omitempty"`
	// WaitsFor lists the resources with a pending change that those arguments read. An address has an
	// instance key only where the reference spells one out.
	WaitsFor []string `json:"waits_for,omitempty"`
}

// Withheld is a repair that was left out because it could break the run.
type Withheld struct {
	Repair  string `json:"repair"`
	Type    string `json:"type"`
	Path    string `json:"path"`
	Because string `json:"because"`
	// Addresses lists the instances, and Reader is what would have come to harm. Either may be unknown.
	Addresses []string `json:"addresses,omitempty"`
	Reader    string   `json:"reader,omitempty"`
	Origin
}

// Finding is one cause of trouble, however many errors it led to.
type Finding struct {
	Class string `json:"class"`
	// Unsure says that Class and Culprit are only the likeliest: the evidence does not rule the others out.
	Unsure bool `json:"unsure,omitempty"`
	// Culprit is the address or file at fault; in a probe, the resource type.
	Culprit string `json:"culprit"`
	// Path is the first of Paths, the culprit's attributes that are at fault.
	Path  string   `json:"path"`
	Paths []string `json:"paths,omitempty"`
	// Affected lists the addresses that the engine blamed or left stale.
	Affected []string `json:"affected"`
	// Summary says in plain words what happened.
	Summary string `json:"summary,omitempty"`
	// Advice says what to do next.
	Advice string `json:"advice"`
	// Commands continues Advice where that has more commands than a sentence can hold.
	Commands []string `json:"commands,omitempty"`
	// Run holds every command that Advice and Commands name.
	Run []Command `json:"run,omitempty"`
	// Tainted lists the objects that exist, and that the next apply will destroy for this finding.
	Tainted []string `json:"tainted,omitempty"`
	// Provider is the source address of the culprit's provider, where known.
	Provider string `json:"provider,omitempty"`
	// Location is FILE:LINE of the reference that ties culprit and reader.
	Location string `json:"location,omitempty"`
	// Alternatives lists other classes that the evidence allows.
	Alternatives []string `json:"alternatives,omitempty"`
	// Errors counts the engine's errors that this finding accounts for.
	Errors int `json:"errors,omitempty"`
	// Evidence lists the first few of those errors.
	Evidence []Evidence `json:"evidence,omitempty"`
	// Reproducer is the directory of a probe's reproducer.
	Reproducer string `json:"reproducer,omitempty"`
}

// Evidence is one of the engine's errors, without its values.
type Evidence struct {
	Address  string `json:"address"`
	Provider string `json:"provider,omitempty"`
	Path     string `json:"path,omitempty"`
	Reason   string `json:"reason"`
}

// Progress tells how far an apply got.
type Progress struct {
	Applied    []string `json:"applied"`
	NotApplied []string `json:"not_applied"`
	// Destroyed lists those of NotApplied whose replacement stopped after the
	// old object was destroyed.
	Destroyed []string `json:"destroyed,omitempty"`
}

// Normalized returns the report as it is written: with its version, and with
// empty lists where a consumer would otherwise meet null.
func (r Report) Normalized() Report {
	r.Version = Version
	r.Repairs = append([]Repair{}, r.Repairs...)
	r.Findings = append([]Finding{}, r.Findings...)
	for i := range r.Findings {
		r.Findings[i].Affected = append([]string{}, r.Findings[i].Affected...)
	}
	if p := r.Progress; p != nil {
		r.Progress = &Progress{append([]string{}, p.Applied...), append([]string{}, p.NotApplied...), p.Destroyed}
	}
	return r
}

// WriteJSON writes the report in the published format.
func (r Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.Normalized())
}
