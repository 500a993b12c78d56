// Package settings finds and reads .steadyplan.hcl, and names steadyplan's environment variables.
// It hands the file's blocks on unread: their language belongs to guard/rules.
package settings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/settings/syntax"
)

// Settings are the switches of .steadyplan.hcl, with STEADYPLAN_DISABLE applied.
type Settings struct {
	// Finish makes every apply act as apply -finish.
	Finish bool
	// Stages is the default of -stages, or nil.
	Stages *bool
	// Restore, Rules, WhatIf and Drift tell which repairs are on.
	Restore, Rules, WhatIf, Drift bool
	BuiltinRules                  bool
	// WhatIfTimeout bounds one what-if call, and WhatIfBudget all of a run's.
	WhatIfTimeout, WhatIfBudget time.Duration
	// ReplaceReaders holds patterns of the resource types that the user allows a widening to replace.
	ReplaceReaders []string
	// TolerateEmpty accepts a result that differs from its plan only as null differs from empty.
	TolerateEmpty bool
	// TolerateComputed accepts a result that differs from its plan only in what is computed and not configured.
	TolerateComputed bool
	// RefuseLateReplacements fails a plan in which an update may turn into a replacement.
	RefuseLateReplacements bool
}

var settingNames = []string{
	"finish", "restore", "rules", "what_if", "builtin_rules", "what_if_timeout", "what_if_budget", "disable",
	"stages", "replace_readers", "drift", "tolerate_empty", "tolerate_computed", "refuse_late_replacements",
}

func defaults() Settings {
	return Settings{
		Restore: true, Rules: true, WhatIf: true, Drift: true, BuiltinRules: true,
		TolerateEmpty: true, TolerateComputed: true,
		WhatIfTimeout: 20 * time.Second, WhatIfBudget: 5 * time.Minute,
	}
}

// switches maps the names that a disable list takes, rules and packs aside. Each is also a setting,
// with underscores for its dashes.
func (s *Settings) switches() map[string]*bool {
	return map[string]*bool{
		"restore":           &s.Restore,
		"rules":             &s.Rules,
		"what-if":           &s.WhatIf,
		"drift":             &s.Drift,
		"builtin-rules":     &s.BuiltinRules,
		"tolerate-empty":    &s.TolerateEmpty,
		"tolerate-computed": &s.TolerateComputed,
	}
}

// Repairs names the repairs that are on.
func (s Settings) Repairs() []string {
	on := s.switches()
	return slices.DeleteFunc([]string{"restore", "rules", "what-if", "drift"}, func(name string) bool {
		return !*on[name]
	})
}

// SwitchNames lists the names that a disable list takes, rules and packs aside.
func SwitchNames() []string { return slices.Sorted(maps.Keys(new(Settings).switches())) }

// Disabled is one name to switch off.
type Disabled struct {
	Name string
	// Origin is the place that lists the name: FILE:LINE, or DisableVariable.
	Origin string
}

// readSetting reads one of settingNames.
func (f *File) readSetting(r *syntax.Reader, a *hclsyntax.Attribute) {
	switch a.Name {
	case "finish":
		f.Settings.Finish = r.Bool(a)
	case "stages":
		f.Settings.Stages = new(r.Bool(a))
	case "refuse_late_replacements":
		f.Settings.RefuseLateReplacements = r.Bool(a)
	case "what_if_timeout":
		f.Settings.WhatIfTimeout = r.Duration(a)
	case "what_if_budget":
		f.Settings.WhatIfBudget = r.Duration(a)
	case "replace_readers":
		f.Settings.ReplaceReaders = r.ResourceTypes(a)
	case "disable":
		for _, w := range r.Words(a) {
			f.Disabled = append(f.Disabled, Disabled{w.Text, syntax.Where(w.At)})
		}
	default:
		on := f.Settings.switches()[strings.ReplaceAll(a.Name, "_", "-")]
		*on = r.Bool(a)
	}
}

// disable adds the names in DisableVariable to those of the file, and turns off the switches among them all.
func (f *File) disable(getenv func(string) string) {
	if getenv != nil {
		for word := range strings.SplitSeq(getenv(DisableVariable), ",") {
			if name := strings.TrimSpace(word); name != "" {
				f.Disabled = append(f.Disabled, Disabled{name, DisableVariable})
			}
		}
	}
	switches := f.Settings.switches()
	for _, disabled := range f.Disabled {
		if on, isSwitch := switches[disabled.Name]; isSwitch {
			*on = false
		}
	}
}
