// Package soak is the safety net: it takes made-up configurations through
// create, update and destroy with a real engine, plain beside guarded, and looks
// for any harm that the guard does. It has tests only, and judges steadyplan from
// outside: by the engine's output, the state, the report, and what the providers
// receive. docs/testing.md tells how to run it.
//
//	soak_test.go         the settings, and the course of a batch of scenarios
//	way_test.go          the ways to carry out a step
//	workspace_test.go    the working directory and its backend
//	run_test.go          one run of the engine or of steadyplan
//	watch_test.go        intrusions into a run, and the search for secrets
//	transcript_test.go   the engine's output
//	report_test.go       steadyplan's report
//	state_test.go        a state file, taken apart by scenario
//	judge_test.go        what counts as harm to the objects
//	judge_run_test.go    what counts as harm in the run as such
//	hidden_test.go       which changes a guarded plan hides
//	lost_test.go         why an inconsistent plan still fails
//	shrink_test.go       a harm made small, and saved
//	tally_test.go        the figures
//	stages_test.go       the second soak: apply -stages beside targeted applies by hand
//	judge_stages_test.go what counts as harm there
package soak
