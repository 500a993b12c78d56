package e2e

import (
	"testing"

	"github.com/steadyplan/steadyplan/test/testkit"
)

// Showing the dropped change as an update would stop the apply, since it is a replacement. That has
// to be found out although the provider refuses every sample.
func TestPromise5ADroppedReplacementWithoutSamplesDoesNotStopTheApply(t *testing.T) {
	t.Parallel()
	w := fresh(t, testkit.DefaultEngine(t), resourceA("sdk_signed", `key = "${terraform_data.late.output}!"`))
	w.Plain("apply", "-auto-approve").OK()
	w.Setenv("TF_VAR_step", "2")

	w.Guarded("apply", "-auto-approve").OK().Says("replacement").Says("key")
	w.Plain("plan").OK().Says("sdk_signed.a must be replaced")
}

// No sample shows these replacements. The plain plan has no change for the resource, and its apply succeeds.
func TestPromise5AnAddedUpdateThatProvesAReplacementIsLeftOut(t *testing.T) {
	const source = `resource "sdk_volatile" "source" { value = "v${var.step}" }` + "\n"
	ways(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, late+source+`
			resource "sdk_fickle" "dropped" {
			  value = "is ${terraform_data.late.output}"
			  drops = true
			}
			resource "sdk_fickle" "reader" { value = sdk_volatile.source.serial }`)
		apply(w).OK().Says("that steadyplan had added turned out otherwise")
		w.Plain("plan").OK().Says("sdk_fickle.dropped must be replaced").Says("sdk_fickle.reader must be replaced")
	})
}

func TestAnUpdateOfThePlainPlanIsNeverLeftOut(t *testing.T) {
	const source = `resource "sdk_volatile" "source" { value = "v${var.step}" }` + "\n"
	ways(t, func(t *testing.T, apply applier) {
		w := atStepTwo(t, testkit.DefaultEngine(t), serialRule, late+source+`
			resource "sdk_fickle" "a" { value = "${sdk_volatile.source.serial} ${terraform_data.late.output}" }
			resource "sdk_fickle" "b" { value = "${var.step} ${sdk_volatile.source.serial}" }`)
		wantUnsaid(t, apply(w).Exits(1).Says("inconsistent final plan"), "steadyplan had added")
	})
}
