package rehearse

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/steadyplan/steadyplan/internal/guard"
	"github.com/steadyplan/steadyplan/internal/plugin/provider"
	"github.com/steadyplan/steadyplan/internal/plugin/relay"
	"github.com/steadyplan/steadyplan/internal/tf/graph"
)

// This file keeps the providers' answers, so that every round sees the world as the baseline did and
// no API is asked twice. Nothing here is written to disk.

type digest [sha256.Size]byte

// memory holds what the providers said in the baseline.
type memory struct {
	mu sync.Mutex
	// providers lists the configurations of each provider, by its source address.
	providers map[string][]*configured
	// unconfigured answers the calls that come before a provider is configured, such as validation.
	unconfigured map[string]*configured
}

// configured is one configuration of a provider. Aliases with the same settings share one.
type configured struct {
	// conn is the baseline's connection, whose process is kept for the questions that are new.
	conn    *relay.Conn
	release func()
	// request and response are those of the call that configured it.
	request  provider.ConfigureRequest
	response []byte

	mu sync.Mutex
	// Two resources can ask the very same question and get different answers, so these are lists.
	answers map[question][][]byte
	plans   map[digest][]*planCall
	// objects holds the baseline's plan calls by the object that each starts from.
	objects map[object][]*planCall
}

type question struct {
	method  provider.Method
	request digest
}

// object is what a plan call starts from. All creates of a type have the same one.
type object struct {
	resourceType string
	prior        digest
}

// planCall is a plan call and the provider's own answer.
type planCall struct {
	provider *configured
	request  provider.PlanRequest
	response provider.PlanResponse

	inBaseline bool
	// firstAnswer is what the engine got in the baseline.
	firstAnswer guard.Answer

	mu sync.Mutex
	// examination is dropped, with its decoded values, where no later round can decide otherwise.
	examination *guard.Examination
}

func newMemory() *memory {
	return &memory{providers: map[string][]*configured{}, unconfigured: map[string]*configured{}}
}

func newConfigured() *configured {
	return &configured{
		answers: map[question][][]byte{}, plans: map[digest][]*planCall{}, objects: map[object][]*planCall{},
	}
}

func questionOf(call relay.Call) question { return question{call.Method, sha256.Sum256(call.Request)} }

func objectOf(request provider.PlanRequest) object {
	return object{request.Type(), sha256.Sum256(request.Prior())}
}

func isCreate(request provider.PlanRequest) bool { return request.Prior().Untyped().IsNull() }

// addProvider keeps a configured provider, unless one with the same settings is kept already.
func (m *memory) addProvider(call relay.Call, response []byte) *configured {
	m.mu.Lock()
	defer m.mu.Unlock()
	source := call.Conn.Relay().Source()
	for _, known := range m.providers[source] {
		if string(known.request) == string(call.Request) {
			return known
		}
	}
	added := newConfigured()
	added.conn, added.release = call.Conn, call.Conn.Keep()
	added.request, added.response = call.Request, response
	m.providers[source] = append(m.providers[source], added)
	return added
}

// beforeConfiguring returns the memory of a provider's calls that need no configuration.
func (m *memory) beforeConfiguring(source string) *configured {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unconfigured[source] == nil {
		m.unconfigured[source] = newConfigured()
	}
	return m.unconfigured[source]
}

func (m *memory) providersOf(source string) []*configured {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.providers[source]
}

// release lets the kept processes end.
func (m *memory) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, configurations := range m.providers {
		for _, kept := range configurations {
			kept.release()
		}
	}
}

func (c *configured) remember(q question, response []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[q] = append(c.answers[q], response)
}

func (c *configured) recall(q question) [][]byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.answers[q]
}

func (c *configured) rememberPlan(call *planCall) {
	request, start := sha256.Sum256(call.request), objectOf(call.request)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.plans[request] = append(c.plans[request], call)
	if call.inBaseline {
		c.objects[start] = append(c.objects[start], call)
	}
}

func (c *configured) recallPlans(request digest) []*planCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.plans[request]
}

// callsAbout returns the baseline's plan calls that start from an object.
func (c *configured) callsAbout(start object) []*planCall {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[start]
}

// isSettled reports whether the baseline has made a widening, which then needs no rehearsal.
func (c *planCall) isSettled(w graph.Widening) bool {
	return slices.ContainsFunc(c.firstAnswer.Made, func(e guard.Edit) bool {
		return slices.Equal(e.Widening.Path, w.Path)
	})
}
