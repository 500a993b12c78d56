// Package backend is a server for the engines' http backend. It keeps one state
// in memory, and counts how often its lock is taken.
package backend

import (
	"io"
	"net/http"
	"sync"
)

// Block is the configuration that uses a State. Variables gives the address.
const Block = `terraform {
  backend "http" {}
}
`

// Variables returns the environment that points Block at a State served on url.
func Variables(url string) map[string]string {
	return map[string]string{"TF_HTTP_ADDRESS": url, "TF_HTTP_LOCK_ADDRESS": url, "TF_HTTP_UNLOCK_ADDRESS": url}
}

// State is a state with its lock. The zero value is empty and unlocked.
type State struct {
	mu      sync.Mutex
	content []byte
	holder  []byte // the lock's description, while it is held
	locks   int
}

// Reset stores content, frees the lock and starts the count again.
func (s *State) Reset(content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.content, s.holder, s.locks = content, nil, 0
}

// Content returns the state as it was last written.
func (s *State) Content() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.content
}

// Locks returns how often the lock has been granted.
func (s *State) Locks() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.locks
}

// ServeHTTP answers the engine.
func (s *State) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Method == "LOCK" && s.holder != nil:
		w.WriteHeader(http.StatusLocked)
		_, _ = w.Write(s.holder)
	case r.Method == "LOCK":
		s.holder = body
		s.locks++
	case r.Method == "UNLOCK":
		s.holder = nil
	case r.Method == http.MethodPost:
		s.content = body
	case s.content == nil:
		w.WriteHeader(http.StatusNotFound)
	default:
		_, _ = w.Write(s.content)
	}
}
