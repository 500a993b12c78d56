package supervise

import (
	"os"
	"testing"
)

// Otherwise the engine's errors would be mixed into output that a program parses.
func TestTwoPipesAreTwoOutputs(t *testing.T) {
	var pipes []*os.File
	for range 2 {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		defer writer.Close()
		pipes = append(pipes, writer)
	}
	if sameOutput(pipes[0], pipes[1]) || !sameOutput(pipes[0], pipes[0]) {
		t.Error("a pipe is the same output as itself, and as no other")
	}
}
