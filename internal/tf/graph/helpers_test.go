package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/steadyplan/steadyplan/internal/tf/config"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
	"github.com/steadyplan/steadyplan/test/testkit/layout"
)

// hcl lets a table put a block on one line: a semicolon stands for a line end.
var hcl = layout.Lines

func load(t testing.TB, options config.Options, text string) *graph.Graph {
	t.Helper()
	options.Dir = layout.Write(t, text)
	g, err := graph.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func blockers(reached graph.Reach) []string {
	var out []string
	for _, blocker := range reached.Blockers {
		out = append(out, string(blocker.What)+" "+blocker.Address)
	}
	slices.Sort(out)
	return out
}

// readers marks an indirect reader with a tilde.
func readers(reached graph.Reach) []string {
	var out []string
	for _, reader := range reached.Readers {
		out = append(out, fmt.Sprintf("%s%s %s", tilde(reader.Direct), reader.Address, reader.Argument))
	}
	slices.Sort(out)
	return out
}

func tilde(direct bool) string {
	if direct {
		return ""
	}
	return "~"
}

// list splits at commas.
func list(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, ", ")
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
