package journal

import (
	"context"
	"net/http"
	"os"
)

// WatcherVariable names a URL of the test's own, with which it can hold a provider's call.
const WatcherVariable = "STEADYPLAN_TEST_WATCHER"

// Announce posts to the watcher's URL, with the call as its last element, and
// waits for the answer. Without a watcher it returns at once.
func Announce(ctx context.Context, call string) error {
	url := os.Getenv(WatcherVariable)
	if url == "" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/"+call, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
