package session

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// check is the comparison of one package with the lock file.
type check struct {
	cache relay.Cache
	// pending waits for a check that is still under way, and is nil for one that passed.
	pending func() error
}

// check hashes a package on every run. A plan changes nothing, so an engine that
// plans may meanwhile read the schema that an earlier run cached for a hash in the
// lock file; both take seconds for a large provider. The provider itself starts
// only once its hash has turned out to be that one.
func (s *Session) check(p engine.Package) (check, error) {
	known := slices.IndexFunc(p.Hashes, func(hash string) bool { return CacheOf(p, hash, s.Env).Exists() })
	if known < 0 {
		hash, err := p.Verify()
		return check{cache: CacheOf(p, hash, s.Env)}, err
	}
	c := check{cache: CacheOf(p, p.Hashes[known], s.Env)}
	c.pending = sync.OnceValue(func() error {
		hash, err := p.Verify()
		if err == nil && hash != p.Hashes[known] {
			c.cache.Remove()
			return fmt.Errorf("the cached schema of %s was that of another of its packages, "+
				"and has been removed; run the command again", p.Source)
		}
		return err
	})
	go c.pending() //nolint:errcheck // those who wait get the error
	return c, nil
}

// CacheOf returns a package's schema cache. The executable's size is in the key,
// since it tells apart at a glance the packages of one lock entry.
func CacheOf(p engine.Package, hash string, env engine.Env) relay.Cache {
	info, err := os.Stat(p.Executable)
	if err != nil || hash == "" {
		return relay.Cache{}
	}
	return relay.NewCache(settings.CacheDir(), fmt.Sprint(hash, " ", info.Size()), env)
}

// holdFor keeps the engine's output back while checks are pending, so that a
// failed one is still the only message.
func (s *Session) holdFor(checks []check) {
	s.verified = func() error {
		for _, c := range checks {
			if c.pending != nil {
				if err := c.pending(); err != nil {
					return err
				}
			}
		}
		return nil
	}
	s.Worker.HoldOutput(func() bool { return s.verified() == nil })
}
