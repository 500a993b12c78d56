package rehearse

import (
	"bytes"
	"context"
	"crypto/sha256"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
)

// This file keeps the providers' answers, so that every run sees the same world and no API is asked
// twice. Nothing here is written to disk.

type digest [sha256.Size]byte

// memory holds what the providers have said, to whichever run asked first.
type memory struct {
	// begun is the second in which the real run was about to start.
	begun time.Time

	mu sync.Mutex
	// providers lists the configurations of each provider, by its source address.
	providers map[string][]*configured
	// unconfigured stands for a provider that has not been configured yet, as in validation.
	unconfigured map[string]*configured
	// Two resources can ask the very same question and get different answers, so these are lists.
	answers  map[question][]*answer
	leases   []*lease
	troubles []Trouble
}

// configured is one configuration of a provider. Aliases with the same settings share one.
type configured struct {
	// conn is the connection that configured it first. Its process is kept for the other runs.
	conn    *relay.Conn
	release func()
	// request and response are those of the call that configured it.
	request  provider.ConfigureRequest
	response []byte
	// world is the configuration whose reads hold for this one: itself, or one that differs only in the time
	// of the plan.
	world *configured
}

// question is one request to one configuration.
type question struct {
	to      *configured
	method  provider.Method
	request digest
}

func questionOf(to *configured, call relay.Call) question {
	return question{to, call.Method, sha256.Sum256(call.Request)}
}

// answer is what a provider said, once ready is closed.
type answer struct {
	ready    chan struct{}
	response []byte
	err      error
	// plan is set for the answer to a plan call.
	plan *planCall
}

func newMemory() *memory {
	return &memory{
		providers: map[string][]*configured{}, unconfigured: map[string]*configured{},
		answers: map[question][]*answer{}, begun: time.Now().Truncate(time.Second),
	}
}

// ask returns the answer to a run's next asking of a question. Only if no run has had
// that answer does it send the call. With reuse, an answer to an earlier asking will do.
func (m *memory) ask(
	ctx context.Context, q question, run *calls, reuse bool, call relay.Call, send relay.Handler,
) (*answer, error) {
	a, isNew := m.reserve(q, run, reuse)
	if !isNew {
		select {
		case <-a.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if a.err == nil {
			return a, nil
		}
		a = &answer{ready: make(chan struct{})} // the run that asked may have been ended
	}
	defer close(a.ready)
	a.response, a.err = send(ctx, call)
	if a.err == nil {
		m.noteTrouble(q.to, call, a.response)
	}
	if call.Method == provider.Plan {
		a.plan = &planCall{question: q, request: call.Request, response: a.response}
	}
	return a, a.err
}

func (m *memory) reserve(q question, run *calls, reuse bool) (a *answer, isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Counted under this lock, or the second of two twins could come first, and both would get one answer.
	times := run.count(q)
	known := m.answers[q]
	if times < len(known) || reuse && len(known) > 0 {
		return known[times%len(known)], false
	}
	a = &answer{ready: make(chan struct{})}
	m.answers[q] = append(known, a)
	return a, true
}

// responsesTo returns the answers that a question has had so far.
func (m *memory) responsesTo(q question) [][]byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	var responses [][]byte
	for _, a := range m.answers[q] {
		select {
		case <-a.ready:
			responses = append(responses, a.response)
		default:
		}
	}
	return responses
}

// addProvider keeps a configured provider, unless one with the same settings is kept already.
func (m *memory) addProvider(call relay.Call, response []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	source := call.Conn.Relay().Source()
	if slices.ContainsFunc(m.providers[source], hasSettingsOf(call)) {
		return
	}
	added := &configured{conn: call.Conn, release: call.Conn.Keep(), request: call.Request, response: response}
	added.world = added
	for _, known := range m.providers[source] {
		if bytes.Equal(m.withoutPlanTime(known.request), m.withoutPlanTime(added.request)) {
			added.world = known.world
		}
	}
	m.providers[source] = append(m.providers[source], added)
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`)

// withoutPlanTime takes out of a request what plantimestamp has given any of the runs, as for a default tag.
func (m *memory) withoutPlanTime(request []byte) []byte {
	return timestamp.ReplaceAllFunc(request, func(text []byte) []byte {
		at, err := time.Parse(time.RFC3339, string(text))
		if err == nil && !at.Before(m.begun) && !at.After(time.Now()) {
			return nil
		}
		return text
	})
}

func hasSettingsOf(call relay.Call) func(*configured) bool {
	return func(c *configured) bool { return bytes.Equal(c.request, call.Request) }
}

// beforeConfiguring returns what stands for a call's provider until it is configured.
func (m *memory) beforeConfiguring(call relay.Call) *configured {
	m.mu.Lock()
	defer m.mu.Unlock()
	source := call.Conn.Relay().Source()
	if m.unconfigured[source] == nil {
		m.unconfigured[source] = &configured{}
	}
	return m.unconfigured[source]
}

// configurationsOf returns those of a call's provider.
func (m *memory) configurationsOf(call relay.Call) []*configured {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.providers[call.Conn.Relay().Source()]
}

// release closes what is open, lets the kept processes end, and forgets the answers.
func (m *memory) release(ctx context.Context) (warnings []string) {
	warnings = m.closeLeases(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, configurations := range m.providers {
		for _, kept := range configurations {
			kept.release()
		}
	}
	m.answers = map[question][]*answer{}
	return warnings
}
