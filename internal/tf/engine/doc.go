// Package engine knows terraform and tofu from the outside:
//
//   - their command line and environment (args.go, env.go, cliconfig.go);
//   - where an executable is, and what it is (lookpath.go, identify.go, build.go, version.go);
//   - what init has left in a working directory (workdir.go, lock.go, packages.go).
//
// It reads files, and starts an engine only to ask for its version. It never starts a provider, nor
// writes to a working directory.
package engine
