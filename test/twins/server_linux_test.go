package twins

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/steadyplan/steadyplan/test/testkit/backend"
)

// serverAddress stands for the server's free port in a twin's files.
const serverAddress = "127.0.0.1:8700"

// server is a twin's slow API and its state backends. It talks with the check through files in dir.
type server struct {
	t   *testing.T
	dir string
}

// serve starts a server until the test ends, and returns its address.
func serve(t *testing.T, dir string) string {
	s := server{t, dir}
	mux := http.NewServeMux()
	mux.HandleFunc("/slow", s.slow)
	mux.Handle("/state/plain", s.state())
	mux.Handle("/state/guarded", s.state())
	started := httptest.NewServer(mux)
	t.Cleanup(started.Close)
	return started.Listener.Addr().String()
}

// slow stands for a slow refresh. It notes "asked", and answers once "go" exists.
func (s server) slow(w http.ResponseWriter, r *http.Request) {
	s.note("asked")
	s.await(r.Context(), func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "go"))
		return err == nil
	})
	w.Header().Set("Content-Type", "text/plain")
}

// state serves a state. Each request for its lock notes "locks".
func (s server) state() http.HandlerFunc {
	var state backend.State
	queue := &lockQueue{held: make(chan struct{}, 1)}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == "LOCK" {
			s.note("locks")
			s.take(queue)
		}
		state.ServeHTTP(w, r)
		if r.Method == "UNLOCK" && len(queue.held) > 0 {
			<-queue.held
		}
	}
}

// lockQueue lines up the requests for a lock, in the order that retries give at their unluckiest.
type lockQueue struct {
	held chan struct{}
	// contenders counts the requests from the first one that found the lock held.
	contenders, granted atomic.Int32
}

// take waits for the lock. The first request that finds it held notes "queued", and is next.
// The second can only come from a run that locks twice, and lets a third overtake it.
func (s server) take(queue *lockQueue) {
	var place int32
	if len(queue.held) > 0 || queue.contenders.Load() > 0 {
		place = queue.contenders.Add(1)
	}
	switch place {
	case 1:
		s.note("queued")
	case 2:
		patience, cancel := context.WithTimeout(s.t.Context(), 20*time.Second)
		defer cancel()
		s.await(patience, func() bool { return queue.granted.Load() >= 2 })
	}
	select {
	case queue.held <- struct{}{}:
	case <-s.t.Context().Done():
	}
	if place > 0 {
		queue.granted.Add(1)
	}
}

// note adds a line to a file.
func (s server) note(name string) {
	file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		s.t.Error(err)
		return
	}
	defer file.Close()
	if _, err := file.WriteString(name + "\n"); err != nil {
		s.t.Error(err)
	}
}

// await returns once done holds, or the request or the test has ended.
func (s server) await(request context.Context, done func() bool) {
	for !done() && request.Err() == nil && s.t.Context().Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
}
