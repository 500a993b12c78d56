package rehearse_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// drawConfig draws a few resources, each of which reads earlier ones.
func drawConfig(t *rapid.T) string {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	config, readable := source, []string{"x_src.a.out"}
	for i := range rapid.IntRange(1, 6).Draw(t, "resources") {
		address := fmt.Sprint(pick("type", "x_src", "x_box", "x_old", "terraform_data"), ".r", i)
		read := func() string { return pick("reference", readable...) }
		parts := []string{"name = " + pick("name", `"n"`, "var.v", `"twin"`, `"n"`, "plantimestamp()")}
		names := rapid.SliceOfNDistinct(rapid.SampledFrom(arguments[1:]), 0, 2, rapid.ID).Draw(t, "arguments")
		for _, name := range names {
			parts = append(parts, name+" = "+pick("value", read(), read(), read(), "var.v", "uuid()"))
		}
		count := pick("count", "", "", "", "2", "var.n", read()+` == "" ? 0 : 1`)
		if count != "" {
			parts = append(parts, "count = "+count)
		}
		config += address + ": " + strings.Join(parts, "; ") + pick("lifecycle", "", "", "", "", ringsOnUpdate,
			lifecycle("prevent_destroy = true"), lifecycle("create_before_destroy = true"),
			precondition(read()+` != ""`), precondition(read()+` == ""`)) + "\n"
		for _, name := range []string{"out", "id", "name"} {
			if count == "" {
				readable = append(readable, address+"."+name)
			} else if name == "out" {
				readable = append(readable, fmt.Sprintf(`join("", %s[*].out)`, address))
			}
		}
	}
	return config
}

// observe has the properties. For other configurations, give -rapid.seed, and -rapid.checks for more.
func TestThePromisesHoldForAnyConfiguration(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		must(seed, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		s := setup{
			config:      drawConfig(t),
			settings:    rapid.SampledFrom([]string{"", `replace_readers = ["x_box"]`}).Draw(t, "settings"),
			vagueErrors: rapid.Bool().Draw(t, "vague errors"),
		}
		t.Log(s.config)
		observe(t, newWorld(s), rapid.SampledFrom([]order{forwards, backwards}).Draw(t, "order"))
	})
}
