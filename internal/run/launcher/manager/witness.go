package manager

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/engine"
)

// A witness is a steadyplan that a manager starts as it would the engine. It prints its directory,
// arguments and variables into a pipe, and ends.

// WitnessCommand is the first argument of a witness, and the first word of its line.
const WitnessCommand = "steadyplan-witness"

// Witness is the whole life of a witness.
func Witness(args []string) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	_, err = fmt.Printf("\n%s,%s,%s,%s\n", WitnessCommand, encode([]string{dir}), encode(args), encode(os.Environ()))
	return err
}

// encode keeps every byte. No argument or variable can hold a zero.
func encode(texts []string) string { return hex.EncodeToString([]byte(strings.Join(texts, "\x00"))) }

func decode(word string) ([]string, error) {
	joined, err := hex.DecodeString(word)
	return strings.Split(string(joined), "\x00"), err
}

// witnessed is what a witness was started with.
type witnessed struct {
	args []string
	env  engine.Env
}

// runWithWitness has a manager run a witness, by a command that ends with the one to run.
func runWithWitness(env engine.Env, program string, args ...string) (witnessed, error) {
	self, err := os.Executable()
	if err != nil {
		return witnessed{}, err
	}
	return hearWitness(env, program, append(args, self, WitnessCommand)...)
}

// hearWitness runs a manager that is going to start a witness.
func hearWitness(env engine.Env, program string, args ...string) (witnessed, error) {
	text, err := output(env, program, args...)
	others, line, found := strings.Cut(text, "\n"+WitnessCommand+",")
	fmt.Fprint(os.Stderr, others) // such as the news of an installation
	if err != nil {
		return witnessed{}, err
	}
	line, _, whole := strings.Cut(line, "\n")
	words := strings.Split(line, ",")
	if !found || !whole || len(words) != 3 {
		return witnessed{}, errors.New("it did not start what it was asked to")
	}
	dir, dirErr := decode(words[0])
	given, argsErr := decode(words[1])
	variables, envErr := decode(words[2])
	if errors.Join(dirErr, argsErr, envErr) != nil {
		return witnessed{}, errors.New("its answer cannot be read")
	}
	if !engine.SameFile(dir[0], ".") {
		return witnessed{}, errors.New("it changes the directory")
	}
	return witnessed{args: given, env: variables}, nil
}
