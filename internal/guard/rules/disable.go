package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/settings/syntax"
)

// disable sets Off in every entry that the list or a switch turns off.
func (c *Config) disable(list []settings.Disabled) error {
	known := c.disableableNames()
	off := switchedOff{}
	for _, d := range list {
		if !slices.Contains(known, d.Name) {
			hint := syntax.Suggest(d.Name, known, "steadyplan rules lists the names once this one is removed")
			return fmt.Errorf("%s: there is no repair, pack or rule named %q; %s", d.Origin, d.Name, hint)
		}
		off[d.Name] = d.Origin
	}
	for i, rule := range c.rules {
		c.rules[i].Off = cmp.Or(rule.Off, off.rule(rule, c.Settings))
	}
	for i, tolerate := range c.tolerates {
		c.tolerates[i].Off = cmp.Or(tolerate.Off, off.entry(tolerate))
	}
	for i, files := range c.files {
		c.files[i].off = off.pack(files.pack, c.Settings) != ""
	}
	return nil
}

func (c *Config) disableableNames() []string {
	names := settings.SwitchNames()
	for _, rule := range c.rules {
		names = append(names, rule.Name)
		if rule.IsBuiltin() {
			names = append(names, rule.Pack)
		}
	}
	for _, tolerate := range c.tolerates {
		names = append(names, tolerate.Name)
	}
	for _, files := range c.files {
		names = append(names, files.pack)
	}
	return names
}

// switchedOff holds the place where each disabled name is listed. Its methods say why something is
// off, or return "".
type switchedOff map[string]string

func (off switchedOff) rule(rule Rule, s settings.Settings) string {
	switch {
	case !s.Rules:
		return "the rules repair is off"
	case rule.IsBuiltin():
		return cmp.Or(off.entry(rule.Entry), off.pack(rule.Pack, s))
	default:
		return off.entry(rule.Entry)
	}
}

func (off switchedOff) entry(entry Entry) string {
	if off[entry.Name] == "" {
		return ""
	}
	return "named in " + off[entry.Name]
}

func (off switchedOff) pack(pack string, s settings.Settings) string {
	switch {
	case !s.BuiltinRules:
		return "built-in rules are off"
	case off[pack] != "":
		return "its pack is named in " + off[pack]
	default:
		return ""
	}
}
