package rules_test

import "testing"

func TestOnlyTheUserAllowsAReaderToBeReplaced(t *testing.T) {
	const files = `replace_readers = ["local_file", "local_sensitive_file"]`
	for _, c := range []struct {
		name, file, resourceType string
		want                     bool
	}{
		{"a local file", ``, "local_file", false},
		{"a sensitive local file", ``, "local_sensitive_file", false},
		{"any other type", ``, "acme_thing", false},
		{"an empty list", `replace_readers = []`, "local_file", false},
		{"a listed file", files, "local_file", true},
		{"a listed sensitive file", files, "local_sensitive_file", true},
		{"a type that is not listed", files, "acme_thing", false},
		{"a pattern", `replace_readers = ["acme_*"]`, "acme_thing", true},
		{"a pattern for others", `replace_readers = ["null_*"]`, "acme_thing", false},
		{"all types", `replace_readers = ["*"]`, "acme_thing", true},
		{"the pack is off", `disable = ["local"]`, "local_file", false},
		{"the list outranks the pack", files + "\n" + `disable = ["local"]`, "local_file", true},
		{"the list outranks all packs", files + "\nbuiltin_rules = false", "local_file", true},
	} {
		if got := mustParse(t, c.file).MayReplaceReader(c.resourceType); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

const local = "registry.opentofu.org/hashicorp/local"

func TestIsFile(t *testing.T) {
	for _, c := range []struct {
		name, file, provider, resourceType string
		want                               bool
	}{
		{"a local file", ``, local, "local_file", true},
		{"a sensitive local file", ``, local, "local_sensitive_file", true},
		{"another provider's type of that name", ``, acme, "local_file", false},
		{"the pack is off", `disable = ["local"]`, local, "local_file", false},
		{"all packs are off", `builtin_rules = false`, local, "local_file", false},
		{"the other repairs still widen", `rules = false`, local, "local_file", true},
	} {
		if got := mustParse(t, c.file).IsFile(c.provider, c.resourceType); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
