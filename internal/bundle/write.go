package bundle

import (
	"context"
	"fmt"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// Bundle is a mirror that has been written.
type Bundle struct {
	Packages []Package
	// options are complete: Out is the mirror's absolute path.
	options Options
}

// Write writes every package to a mirror, or none. It never changes a package
// that is there already, since working directories link to it.
func Write(ctx context.Context, o Options) (Bundle, error) {
	return o.eachProvider(func(o Options, t *transaction, lock engine.Lock) (Package, error) {
		p, _, err := o.addToMirror(ctx, t, lock, keepOthers)
		return p, err
	})
}

// eachProvider bundles every chosen provider, and takes it all back if one fails. add gets the
// completed options.
func (o Options) eachProvider(add func(Options, *transaction, engine.Lock) (Package, error)) (Bundle, error) {
	locks, err := o.prepare()
	if err != nil {
		return Bundle{}, err
	}
	var t transaction
	defer t.rollBack()
	b := Bundle{options: o}
	for _, lock := range locks {
		p, err := add(o, &t, lock)
		if err != nil {
			return Bundle{}, err
		}
		b.Packages = append(b.Packages, p)
	}
	t.commit()
	return b, nil
}

// prepare makes every check that needs no writing, and returns the providers to bundle.
func (o *Options) prepare() ([]engine.Lock, error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	locks, err := chooseLocks(o.Workdir, o.Addresses)
	if err != nil {
		return nil, err
	}
	// A link further down may lead elsewhere than the top does.
	places := []string{o.Out}
	for _, lock := range locks {
		places = append(places, packageDir(o.Out, lock, o.Platform))
	}
	for _, place := range places {
		if err := checkMirrorPlace(place, *o); err != nil {
			return nil, err
		}
	}
	return locks, nil
}

// policy says what becomes of another bundle at a package's place in the mirror.
// An official package there is never replaced.
type policy int

const (
	keepOthers policy = iota
	replaceOthers
)

// addToMirror builds one package and puts it in Out. It also returns the checksum
// of the bundle that it replaced, if any.
func (o Options) addToMirror(
	ctx context.Context, t *transaction, lock engine.Lock, others policy,
) (p Package, replaced string, err error) {
	staged, err := t.stage(o.Out)
	if err != nil {
		return p, "", fmt.Errorf("cannot write to --out: %w", err)
	}
	p, err = o.build(ctx, lock, staged)
	if err != nil {
		return p, "", fmt.Errorf("provider %s %s for %s: %w", lock.Source, lock.Version, o.Platform, err)
	}

	const occupied = "%s is a different package, and working directories may be using it; give --out a new directory"
	destination := packageDir(o.Out, lock, o.Platform)
	if !exists(destination) {
		archive := packageZip(o.Out, lock, o.Platform)
		if exists(archive) {
			return p, "", fmt.Errorf(occupied, archive)
		}
		return p, "", t.put(staged, destination)
	}
	present, _ := engine.HashDir(destination)
	switch {
	case present == p.Hash:
		return p, "", nil
	case others == replaceOthers && IsBundle(destination):
		return p, present, t.put(staged, destination)
	default:
		return p, "", fmt.Errorf(occupied, destination)
	}
}
