// Package twins takes one scenario at a time through the plain engine and through
// steadyplan, and checks that steadyplan does no worse. It has tests only.
//
// A twin is a directory in testdata, with a configuration and a check.sh that
// exits with 0 if all is well. testdata/twin.sh runs it, and lists what it can use.
// A line "# engines: NAME..." in a check limits its engines, and
// "# serve: rancher" starts the Rancher stand-in.
//
//	scripts/isolate go test ./test/twins -run TestTwins/one-lock
//
// STEADYPLAN_TWINS_BINARY names another steadyplan to check. With "plain" the
// engine takes both parts, and every twin must pass.
package twins
