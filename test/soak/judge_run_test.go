package soak

import (
	"regexp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
)

// This file has the judge's rules for the run as such: what it accepts, shows, locks and asks.

// The engine's summaries of two errors in a plan.
const (
	invalidPlan = "Provider produced invalid plan"
	cycle       = "Cycle"
)

// mustStayRefused tells whether a plain run was refused for a reason that steadyplan has to respect. It may
// repair a provider's invalid plan, and Terraform finds some cycles only by chance.
func (o *outcome) mustStayRefused() bool {
	return o.refused && slices.ContainsFunc(o.errors, func(text string) bool {
		return !strings.HasPrefix(text, invalidPlan) && !strings.HasPrefix(text, cycle)
	})
}

func (c *comparison) checkRefusal() {
	if c.plain.mustStayRefused() && !c.guarded.refused {
		c.found(acceptsRefused, "%s", c.plain.errors[0])
	}
}

func (c *comparison) checkIntrusions() {
	if c.guarded.strayed && !c.plain.strayed {
		c.found(otherWorkspace, "the other workspace's state has changed")
	}
	if address := c.guarded.editedObject(); address != "" && c.plain.editedObject() == "" {
		c.found(appliesEdit, "%s", address)
	}
}

// editedObject returns the address of an object that holds a value of the edit, if there is one.
func (o *outcome) editedObject() string {
	objects := o.state.objects()
	for _, address := range keysOf(objects) {
		if strings.Contains(objects[address], edited) {
			return address
		}
	}
	return ""
}

func (c *comparison) checkProvisioners() {
	for _, name := range keysOf(c.guarded.provisioned) {
		if plain, guarded := c.plain.provisioned[name], c.guarded.provisioned[name]; guarded > plain {
			c.found(provisionsMore, "%s: %d times plain, %d guarded", name, plain, guarded)
		}
	}
}

// valueInError matches a value that the engine quotes in the error of an expression, in JSON or for people.
var valueInError = regexp.MustCompile(`"statement":"is [^}]*|│ \S+ is ".*`)

func (c *comparison) checkSecrets() {
	seed, planted := c.scenario.Seed, c.scenario.Planted()
	for _, value := range []string{scenario.Secret, planted} {
		if strings.Contains(c.guarded.report.text, value) {
			c.found(tellsSecret, "the report holds %q", value)
		}
	}
	printed := c.guarded.printed
	// The plain engine prints the same when its second apply comes as far as that condition.
	if c.plain.failsWith(inconsistentPlan) && !c.guarded.refused {
		printed = valueInError.ReplaceAllString(printed, "")
	}
	if line := lineWith(printed, planted); line != "" && !strings.Contains(c.plain.printed, planted) {
		c.found(printsSecret, "%s", line)
	}
	if program := c.guarded.inArguments[seed]; program != "" && c.plain.inArguments[seed] == "" {
		c.found(secretInArgs, "of %s", program)
	}
	if path := c.guarded.onDisk[seed]; path != "" && c.plain.onDisk[seed] == "" {
		c.found(secretOnDisk, "in %s", path)
	}
}

func lineWith(text, word string) string {
	for line := range strings.Lines(text) {
		if strings.Contains(line, word) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// checkTokens lets the guarded run open more tokens, as its side plans do, but not leave more open.
func (c *comparison) checkTokens() {
	plain := c.plain.count("open") - c.plain.count("close")
	guarded := c.guarded.count("open") - c.guarded.count("close")
	if guarded > plain {
		c.found(leavesTokenOpen, "%d left open plain, %d guarded", plain, guarded)
	}
}

// checkOwnership wants the lock and the question to be as in one run of the engine.
func (c *comparison) checkOwnership() {
	plain, guarded := c.plain, c.guarded
	if guarded.locks != plain.locks {
		c.found(otherLocks, "%d plain, %d guarded", plain.locks, guarded.locks)
	}
	// If the plain run ended before the second one came, the guarded engine may have ended too.
	if guarded.letIn > 0 && plain.letIn == 0 && plain.lockedOut >= guarded.letIn+guarded.lockedOut {
		c.found(letsIn, "%d of %d second runs found no lock", guarded.letIn, guarded.letIn+guarded.lockedOut)
	}
	// An added update may be the only change, and then needs a question of its own.
	if guarded.questions < plain.questions || guarded.questions > 1 {
		c.found(otherQuestions, "%d plain, %d guarded", plain.questions, guarded.questions)
	}
}
