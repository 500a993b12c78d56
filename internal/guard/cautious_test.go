package guard

import "testing"

func TestMayReplace(t *testing.T) {
	const listed, createsFirst = `replace_readers = ["acme_*"]`, `lifecycle { create_before_destroy = true }`
	for name, c := range map[string]struct{ address, body, settings, want string }{
		"a listed type":         {"acme_box.b", "", listed, "true"},
		"an instance":           {"acme_box.b[1]", "count = 2", listed, "true"},
		"no list":               {"acme_box.b", "", "", "false"},
		"another type":          {"acme_box.b", "", `replace_readers = ["acme_file"]`, "false"},
		"no such block":         {"acme_box.c", "", listed, "false"},
		"a provisioner":         {"acme_box.b", `provisioner "local-exec" {}`, listed, "false"},
		"prevent_destroy":       {"acme_box.b", `lifecycle { prevent_destroy = true }`, listed, "false"},
		"create_before_destroy": {"acme_box.b", createsFirst, listed, "false"},
		"that of a reader":      {"acme_box.a", "name = acme_box.a.name;" + createsFirst, listed, "false"},
		"that of a stranger":    {"acme_box.a", createsFirst, listed, "true"},
	} {
		h := newHarness(t, `resource "acme_box" "b" {;`+c.body+`;}`, c.settings)
		h.expect(name, h.guard.MayReplace(c.address), c.want)
	}
}
