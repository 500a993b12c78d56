// Package rancher is an in-memory imitation of the Rancher API, just large
// enough for the real rancher2 Terraform provider to work against.
//
// It speaks plain HTTP and accepts any credentials. Whatever a client stores
// can be read back with GET, for example:
//
//	/v1/provisioning.cattle.io.cluster/fleet-default/NAME
//	/v1/secret/NAMESPACE/NAME
//	/k8s/clusters/CLUSTER/v1/storage.k8s.io.storageclass/NAME
//	/v3/cloudCredentials
//	/v3/clusters/ID
//
// Three behaviours imitate the timing of a real installation:
//
//   - After a cluster's Kubernetes version changes, its API misses one request.
//   - A cluster annotated standin.test/unreachable=true never answers.
//   - A /v3 object created with the annotation standin.test/late=true is
//     missing from the first read, as when Rancher's cache lags behind a write.
//
// Like the real server, it adds labels and annotations of its own to a new /v3 object,
// and gives every namespace the label kubernetes.io/metadata.name.
// With the annotation standin.test/habits=true, it also defaults a vSphere machine's
// shutdown timeout, and moves a new cluster's inline cloud-provider-config into a secret.
package rancher

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// StandIn is a running imitation of Rancher.
type StandIn struct {
	// URL is the value for the provider's api_url.
	URL string

	http     *http.Server
	requests atomic.Int64
	latency  atomic.Int64 // a time.Duration
}

// Start serves a fresh installation on address. Port 0 picks a free one.
func Start(address string) (*StandIn, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("starting the Rancher stand-in: %w", err)
	}
	url := "http://" + listener.Addr().String()
	s := &StandIn{URL: url}
	s.http = &http.Server{Handler: s.metered(newServer(url)), ReadHeaderTimeout: time.Minute}
	go s.http.Serve(listener) //nolint:errcheck // Serve always ends with an error, at Close.
	return s, nil
}

// metered counts and delays requests. They wait side by side, as on a network.
func (s *StandIn) metered(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		time.Sleep(time.Duration(s.latency.Load()))
		next.ServeHTTP(w, r)
	}
}

// Requests returns the number of requests so far.
func (s *StandIn) Requests() int { return int(s.requests.Load()) }

// SetLatency makes each later request take that much longer.
func (s *StandIn) SetLatency(latency time.Duration) { s.latency.Store(int64(latency)) }

// Close stops the server and drops its connections.
func (s *StandIn) Close() error { return s.http.Close() }

// Get returns the JSON document that is stored at a path.
func (s *StandIn) Get(path string) ([]byte, error) {
	response, err := http.Get(s.URL + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return io.ReadAll(response.Body)
}
