package session

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// sockets is one way to all the relays. The real run and the runs beside it have one each, since nothing
// else tells whose call is whose.
type sockets struct {
	dir string
	// reattach leads an engine here.
	reattach string

	// calls is read-locked by each call in flight.
	calls sync.RWMutex
	hook  atomic.Pointer[relay.Hook]
}

func (k *sockets) listen(relays []*relay.Relay, env engine.Env) (err error) {
	if err := os.MkdirAll(k.dir, 0o700); err != nil {
		return err
	}
	k.reattach, err = relay.Listen(k.dir, relays, env.Get(engine.ReattachVariable))
	return err
}

// serve gives the calls of the next engine to a hook, which may be nil.
func (k *sockets) serve(hook relay.Hook) {
	if hook != nil {
		k.hook.Store(&hook)
	}
}

// stop is for when that engine has gone. It waits for the hook to finish with its last calls.
func (k *sockets) stop() {
	k.hook.Store(nil)
	k.calls.Lock()
	defer k.calls.Unlock()
}

// dispatch is every relay's hook. The socket tells the real run's calls from those of a side plan.
func (s *Session) dispatch(ctx context.Context, call relay.Call, next relay.Handler) ([]byte, error) {
	k := s.real
	if filepath.Dir(call.Conn.Socket()) == s.aside.dir {
		k = s.aside
	}
	k.calls.RLock()
	defer k.calls.RUnlock()
	if hook := k.hook.Load(); hook != nil {
		if k == s.real && call.Method == provider.Plan {
			s.relayed[call.Conn.Relay().Source()].Plans.Add(1)
		}
		return (*hook)(ctx, call, next)
	}
	return next(ctx, call)
}
