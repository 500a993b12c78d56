package bundle

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Install writes a mirror as Write does, and switches the working directory to
// it, for every provider or for none. It does the work of "providers lock" and
// "init" itself: those would need a network and a backend, and would put the
// bundle in a plugin cache, where other projects expect the official package.
//
// The official checksums stay in the lock file, for Uninstall and for other platforms.
func Install(ctx context.Context, o Options) (Bundle, error) {
	o.Out = cmp.Or(o.Out, engine.LocalMirror)
	return o.eachProvider(func(o Options, t *transaction, lock engine.Lock) (Package, error) {
		return o.install(ctx, t, lock)
	})
}

// install switches one provider.
func (o Options) install(ctx context.Context, t *transaction, lock engine.Lock) (Package, error) {
	// Only this working directory uses its own mirror, so an upgrade may happen in place.
	others := keepOthers
	if o.outIsLocal() {
		others = replaceOthers
	}
	p, replaced, err := o.addToMirror(ctx, t, lock, others)
	if err != nil {
		return p, err
	}
	hashes := append(without(lock.Hashes, []string{replaced}), p.Hash)
	if err := lockHashes(t, o.Workdir, lock.Source, hashes); err != nil {
		return p, err
	}
	if o.Platform != engine.Platform {
		return p, nil
	}
	staged, err := t.stage(installedDir(o.Workdir))
	if err != nil {
		return p, err
	}
	if err := linkOrCopy(ctx, staged, packageDir(o.Out, lock, o.Platform)); err != nil {
		return p, err
	}
	return p, o.putInstalled(t, staged, lock)
}

// linkOrCopy installs as the engines do. Windows lets few users make a link.
func linkOrCopy(ctx context.Context, name, dir string) error {
	if err := os.Symlink(dir, name); err == nil {
		return nil
	}
	return copyFiles(ctx, name, os.DirFS(dir))
}

// putInstalled makes a staged package the one that the engine starts. What it
// replaces may be a link into a plugin cache, and then only the link goes.
func (o Options) putInstalled(t *transaction, staged string, lock engine.Lock) error {
	destination := packageDir(installedDir(o.Workdir), lock, engine.Platform)
	if err := o.checkNotInCache(destination); err != nil {
		return err
	}
	return t.put(staged, destination)
}

// checkNotInCache refuses to change a package whose parent directory is in a plugin cache.
func (o Options) checkNotInCache(dir string) error {
	parent := filepath.Dir(dir)
	if inPluginCache(parent, o.Workdir, o.Env) {
		return fmt.Errorf("%s leads into a plugin cache, which other projects share; "+
			"remove the link and run init", parent)
	}
	return nil
}
