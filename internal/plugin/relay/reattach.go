package relay

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// reattachment is one provider's entry in engine.ReattachVariable.
type reattachment struct {
	Protocol        string
	ProtocolVersion int
	Pid             int
	Test            bool
	Addr            struct{ Network, String string }
}

// Listen serves each relay on a socket in dir, and returns the value of
// engine.ReattachVariable that leads an engine to them and to the providers in
// existing, the user's own value.
func Listen(dir string, relays []*Relay, existing string) (string, error) {
	entries := map[string]json.RawMessage{}
	if existing != "" && strings.TrimSpace(existing) != "null" {
		if err := json.Unmarshal([]byte(existing), &entries); err != nil {
			return "", fmt.Errorf("%s is not a JSON object: %w", engine.ReattachVariable, err)
		}
	}
	for i, r := range relays {
		path := filepath.Join(dir, strconv.Itoa(i)+".sock")
		listener, err := net.Listen("unix", path)
		if err != nil {
			return "", fmt.Errorf("listening for the engine: %w", err)
		}
		r.Serve(listener)
		if err := os.Chmod(path, 0o600); err != nil && runtime.GOOS != "windows" { // there it inherits its rights
			return "", err
		}
		// Without Test, closing one instance would kill the process with this Pid.
		entry := reattachment{Protocol: "grpc", ProtocolVersion: int(r.Protocol()), Pid: os.Getpid(), Test: true}
		entry.Addr.Network, entry.Addr.String = "unix", path
		entries[r.Source()], err = json.Marshal(entry)
		if err != nil {
			return "", err
		}
	}
	value, err := json.Marshal(entries)
	return string(value), err
}
