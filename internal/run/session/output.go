package session

import (
	"bytes"
	"io"
	"regexp"
	"sync"

	"github.com/steadyplan/steadyplan/internal/diagnose/enginelog"
)

// output passes one of the engine's outputs on to the user, and reads along.
type output struct {
	user io.Writer
	// atEndOfPlan, if set, is called between the plan and whatever the engine prints next.
	atEndOfPlan func()

	// writing keeps the text in order. held waits for its line to end, or to be seen what it leads up to.
	writing sync.Mutex
	held    []byte

	mu      sync.Mutex
	scanner *enginelog.Scanner
}

func newOutput(user io.Writer) *output { return &output{user: user, scanner: enginelog.NewScanner()} }

// Write returns the error of the user's output, if it has one.
func (o *output) Write(text []byte) (int, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	size := len(text)
	if o.atEndOfPlan != nil {
		plan, rest, ended := o.cutAtEndOfPlan(text)
		if _, err := o.user.Write(plan); !ended || err != nil {
			return size, err
		}
		o.atEndOfPlan()
		o.atEndOfPlan, text = nil, rest
	}
	o.scan(text)
	_, err := o.user.Write(append(o.held, text...))
	o.held = nil
	return size, err
}

// blank matches what the engine prints on the way to its question: empty lines, and the start of a colour.
var blank = regexp.MustCompile(`^(\s|\x1b\[[0-9;]*m)*$`)

// cutAtEndOfPlan returns the text that may be shown now, and that which it has not read because the plan has ended.
func (o *output) cutAtEndOfPlan(text []byte) (show, unread []byte, ended bool) {
	for line := range bytes.Lines(text) {
		text = text[len(line):]
		wasPrinted := o.planPrinted()
		printed, ended := o.scan(line)
		o.held = append(o.held, line...)
		// Whatever its question was, the engine now waits for the answer.
		if ended || printed && bytes.Contains(o.held, []byte("  Enter a value")) && !bytes.HasSuffix(line, newline) {
			return show, text, true
		}
		if !wasPrinted || bytes.HasSuffix(line, newline) && !blank.Match(o.held) {
			show, o.held = append(show, o.held...), o.held[:0]
		}
	}
	return show, nil, false
}

var newline = []byte("\n")

func (o *output) scan(text []byte) (planPrinted, planEnded bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.scanner.Write(text) // it never fails
	return o.scanner.PlanPrinted(), o.scanner.PlanEnded()
}

func (o *output) planPrinted() bool {
	printed, _ := o.scan(nil)
	return printed
}

// log returns what the output has held so far.
func (o *output) log() enginelog.Log {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.scanner.Log()
}

// close shows what is still held. A child of the engine's may go on writing afterwards.
func (o *output) close() enginelog.Log {
	o.writing.Lock()
	defer o.writing.Unlock()
	if len(o.held) > 0 {
		_, _ = o.user.Write(o.held) // the run is over either way
	}
	o.held, o.atEndOfPlan = nil, nil
	o.mu.Lock()
	defer o.mu.Unlock()
	return enginelog.Merge(o.scanner.Close())
}
