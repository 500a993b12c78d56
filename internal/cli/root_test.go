package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestOwnCommandsTakeTheFlagsThatToolsAdd(t *testing.T) {
	t.Parallel()
	added := strings.Fields("-no-color -input=false -auto-approve -refresh -lock=true -lock-timeout=0s -parallelism 10")
	for _, command := range newRoot().Commands() {
		args := withTwoDashes(command, slices.Concat(added, []string{"word"}))
		if err := command.ParseFlags(args); err != nil || !slices.Equal(command.Flags().Args(), []string{"word"}) {
			t.Errorf("%s is left with %v: %v", command.Name(), command.Flags().Args(), err)
		}
		if command.ParseFlags([]string{"--target=a.b"}) == nil {
			t.Errorf("%s takes a flag whose meaning it would ignore", command.Name())
		}
	}
}
