package rehearse

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
)

// Two passwords with the same arguments are two passwords.
func TestTwinsThatAskAtOnceEachGetAnAnswerOfTheirOwn(t *testing.T) {
	const twins, rounds = 16, 500
	call := relay.Call{Method: provider.OpenEphemeral}
	for range rounds {
		m, run := newMemory(), newCalls()
		q := questionOf(&configured{}, call)
		var sent atomic.Int64
		send := func(ctx context.Context, _ relay.Call) ([]byte, error) {
			return fmt.Append(nil, sent.Add(1)), ctx.Err()
		}
		var all sync.WaitGroup
		for range twins {
			all.Go(func() {
				if _, err := m.ask(t.Context(), q, run, false, call, send); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if sent.Load() != twins {
			t.Fatalf("%d twins shared %d answers", twins, sent.Load())
		}
	}
}
