package settings_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/internal/settings"
)

// Finding the file, its encodings and its mistakes are tested together with the rules, in guard/rules.

func only(name, value string) func(string) string {
	return func(key string) string { return map[string]string{name: value}[key] }
}

func TestEverySettingIsRead(t *testing.T) {
	const text = `
		finish                   = true
		restore                  = false
		rules                    = false
		what_if                  = false
		builtin_rules            = false
		tolerate_empty           = false
		tolerate_computed        = false
		drift                    = false
		what_if_timeout          = "3s"
		what_if_budget           = "1m"
		replace_readers          = ["a_*", "b"]
		refuse_late_replacements = true
		disable                  = []
	`
	want := settings.Settings{
		Finish: true, WhatIfTimeout: 3 * time.Second, WhatIfBudget: time.Minute,
		ReplaceReaders: []string{"a_*", "b"}, RefuseLateReplacements: true,
	}
	file, err := settings.Parse("f", []byte(text), nil)
	if err != nil || !reflect.DeepEqual(file.Settings, want) {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestDisabledNamesAndBlocksAreHandedOn(t *testing.T) {
	const text = "disable = [\"mine\", \"restore\"]\nrestore = true\nrule \"mine\" {}"
	file, err := settings.Parse("f", []byte(text), only(settings.DisableVariable, " what-if,"))
	if err != nil {
		t.Fatal(err)
	}
	want := []settings.Disabled{
		{Name: "mine", Origin: "f:1"},
		{Name: "restore", Origin: "f:1"},
		{Name: "what-if", Origin: settings.DisableVariable},
	}
	if !reflect.DeepEqual(file.Disabled, want) || len(file.Blocks) != 1 {
		t.Errorf("got %+v", file)
	}
	if s := file.Settings; s.Restore || s.WhatIf || !s.Rules {
		t.Errorf("got %+v", s)
	}
}

func TestIsOff(t *testing.T) {
	for value, want := range map[string]bool{"1": true, "true": true, "": false, "0": false, "maybe": false} {
		if got := settings.IsOff(only(settings.OffVariable, value)); got != want {
			t.Errorf("%q: got %v", value, got)
		}
	}
}
