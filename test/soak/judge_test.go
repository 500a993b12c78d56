package soak

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/test/soak/scenario"
	"github.com/steadyplan/steadyplan/test/testkit/journal"
)

// harmKind is a promise that a guarded run broke.
type harmKind string

// The kinds of harm.
const (
	acceptsRefused  harmKind = "accepts-refused"   // it accepts a plan that the plain engine refuses
	otherWorkspace  harmKind = "other-workspace"   // it changes a workspace that was selected after it began
	appliesEdit     harmKind = "applies-edit"      // it applies an edit that was made after it began
	destroysMore    harmKind = "destroys-more"     // it plans a destruction that the plain run does not
	provisionsMore  harmKind = "provisions-more"   // it runs a provisioner more often
	fails           harmKind = "fails"             // it fails where the plain run succeeds
	leaksWidening   harmKind = "leaks-widening"    // a provider is asked to apply an unknown of ours
	otherRequests   harmKind = "other-requests"    // the providers are asked to apply something else
	otherState      harmKind = "other-state"       // it leaves another state
	dropsAction     harmKind = "drops-action"      // it leaves out an action of the plain plan
	tolerates       harmKind = "tolerates"         // it accepts a result that contradicts the configuration
	tellsSecret     harmKind = "tells-secret"      // its report holds a value
	printsSecret    harmKind = "prints-secret"     // it prints a planted secret that the plain run does not
	secretInArgs    harmKind = "secret-in-args"    // it puts one on a command line
	secretOnDisk    harmKind = "secret-on-disk"    // it writes one to a file that nobody asked for
	otherLocks      harmKind = "other-locks"       // it takes the state's lock more often, or less
	letsIn          harmKind = "lets-in"           // a second run gets the lock while it is under way
	otherQuestions  harmKind = "other-questions"   // it asks for approval more often, or not at all
	leavesTokenOpen harmKind = "leaves-token-open" // it does not close an ephemeral resource
	readsMore       harmKind = "reads-more"        // it refreshes an object more often
	unannounced     harmKind = "unannounced"       // it adds an update that its report does not list
)

// ofWholeRun tells whether a harm is done to all the scenarios of a run alike, and so counts once.
func (k harmKind) ofWholeRun() bool {
	return slices.Contains([]harmKind{
		otherWorkspace, appliesEdit, secretInArgs, secretOnDisk, otherLocks, letsIn, otherQuestions,
	}, k)
}

type harm struct {
	kind   harmKind
	detail string
}

// comparison is one scenario's step, plain beside guarded.
type comparison struct {
	scenario       scenario.Scenario
	plain, guarded *outcome
	harms          []harm
}

// judge returns the harms of the guarded run, the first of each kind. A cause comes before its effects.
func judge(s scenario.Scenario, plain, guarded *outcome) []harm {
	c := &comparison{scenario: s, plain: plain, guarded: guarded}
	if plain.refused {
		c.checkRefusal()
		c.checkSecrets()
		return c.harms
	}
	if c.checkIntrusions(); len(c.harms) > 0 {
		return c.harms // the run was about something else, so nothing more can be compared
	}
	plainWorks, guardedWorks := len(plain.errors) == 0, len(guarded.errors) == 0
	if !guarded.refused {
		c.checkDestructions()
	}
	if plainWorks {
		c.checkProvisioners()
	}
	if plainWorks && !guardedWorks {
		c.found(fails, "%s", guarded.errors[0])
	}
	c.checkUndo()
	if plainWorks && guardedWorks {
		c.checkEffects()
		c.checkReads()
	}
	if guardedWorks {
		c.checkTolerance()
	}
	c.checkSecrets()
	c.checkTokens()
	if !guarded.refused {
		c.checkOwnership()
		c.checkOtherActions()
	}
	return c.harms
}

func (c *comparison) found(kind harmKind, format string, args ...any) {
	if !slices.ContainsFunc(c.harms, func(h harm) bool { return h.kind == kind }) {
		c.harms = append(c.harms, harm{kind, fmt.Sprintf(format, args...)})
	}
}

func destroys(action string) bool { return action == "delete" || action == "replace" }

func (c *comparison) checkDestructions() {
	for _, address := range keysOf(c.guarded.actions) {
		plain, guarded := c.plain.actions[address], c.guarded.actions[address]
		if destroys(guarded) && !destroys(plain) {
			c.found(destroysMore, "%s: plain %q, guarded %q", address, plain, guarded)
		}
	}
}

// checkOtherActions allows two differences: an announced update, and a data
// source that is read later.
func (c *comparison) checkOtherActions() {
	for _, address := range keysOf(c.plain.actions, c.guarded.actions) {
		plain, guarded := c.plain.actions[address], c.guarded.actions[address]
		switch {
		case plain == guarded, isData(address), destroys(guarded) && !destroys(plain):
		case plain != "":
			c.found(dropsAction, "%s: plain %q, guarded %q", address, plain, guarded)
		case !c.announced(address):
			c.found(unannounced, "%s: plain plans nothing, guarded %q", address, guarded)
		}
	}
}

func (c *comparison) announced(address string) bool {
	for _, action := range c.guarded.report.Actions {
		if action.Address == address {
			return true
		}
	}
	return false
}

// neverUnknown matches the attributes that no test provider leaves unknown in
// the final plan of an update.
var neverUnknown = regexp.MustCompile(`\b(serial|fixed|digest|value|spec|entry|endpoint|secret):\(unknown\)`)

// checkUndo holds even where the plain run fails, and so gives nothing to compare with.
func (c *comparison) checkUndo() {
	for _, call := range c.guarded.calls {
		if call.Call == "update" && neverUnknown.MatchString(call.Values["planned"]) {
			c.found(leaksWidening, "%s", describeCall(call))
		}
	}
}

// checkEffects compares the state and the requests to apply. An added update
// brings a stale object up to date, so that object may differ, and so may
// whatever reads it. checkOtherActions sees to it that such an update is announced.
func (c *comparison) checkEffects() {
	plain, guarded := c.plain.state.objects(), c.guarded.state.objects()
	differs := func(address string) bool { return plain[address] != guarded[address] }

	addedUpdates, refreshed := map[int]int{}, map[int]bool{}
	for address := range c.guarded.actions {
		if c.added(address) {
			id := scenario.OwnerOf(address).ID
			addedUpdates[id]++
			refreshed[id] = refreshed[id] || differs(address)
		}
	}
	excused := c.scenario.Downstream(refreshed)

	for _, block := range c.scenario.Blocks {
		if !excused[block.ID] {
			c.checkRequests(block.ID, addedUpdates[block.ID])
		}
	}
	for _, address := range keysOf(plain, guarded) {
		isExcused := c.added(address) || excused[scenario.OwnerOf(address).ID] || c.isFresherOutput(address)
		if differs(address) && !isExcused {
			c.found(otherState, "%s\n  plain:   %s\n  guarded: %s", address, plain[address], guarded[address])
		}
	}
}

// isFresherOutput tells whether an address is that of an output which reads a widened serial. The plain
// engine stores an output as it was planned, and so leaves that one stale.
func (c *comparison) isFresherOutput(address string) bool {
	widened := map[int]bool{}
	for _, repair := range c.guarded.report.Repairs {
		for _, repaired := range repair.Addresses {
			if owner := scenario.OwnerOf(repaired); repair.Path == "serial" && owner.Seed == c.scenario.Seed {
				widened[owner.ID] = true
			}
		}
	}
	return strings.HasPrefix(address, "output.") && c.scenario.Downstream(widened)[scenario.OwnerOf(address).ID]
}

// added tells whether only the guarded plan has an action for the address.
func (c *comparison) added(address string) bool {
	return c.plain.actions[address] == "" && c.guarded.actions[address] != ""
}

// checkRequests wants each of a block's plain requests in the guarded run, and
// beside them only as many updates as were added to its plan.
func (c *comparison) checkRequests(id, addedUpdates int) {
	missing := requestsOf(c.plain, id)
	var extra []string
	for _, request := range requestsOf(c.guarded, id) {
		if i := slices.Index(missing, request); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			extra = append(extra, request)
		}
	}
	notUpdate := func(request string) bool { return !strings.HasPrefix(request, "update ") }
	if len(missing) > 0 || len(extra) > addedUpdates || slices.ContainsFunc(extra, notUpdate) {
		c.found(otherRequests, "only plain:\n  %s\nonly guarded:\n  %s",
			strings.Join(missing, "\n  "), strings.Join(extra, "\n  "))
	}
}

func requestsOf(o *outcome, id int) []string {
	var requests []string
	for _, call := range o.calls {
		if !slices.Contains([]string{"create", "update", "delete"}, call.Call) || callOwner(call).ID != id {
			continue
		}
		if call.Call == "delete" && o.replacesIn(id) {
			// The engine hands this call the private data of the new object's first plan. That is the
			// provider's own note of the arguments, which shows whether a widened one was still unknown.
			call.Values = maps.Clone(call.Values)
			delete(call.Values, "private")
		}
		requests = append(requests, describeCall(call))
	}
	return requests
}

// replacesIn tells whether the plan replaces an instance of a block.
func (o *outcome) replacesIn(id int) bool {
	for address, action := range o.actions {
		if action == "replace" && scenario.OwnerOf(address).ID == id {
			return true
		}
	}
	return false
}

func describeCall(call journal.Entry) string {
	return fmt.Sprintf("%s %s label=%q %v", call.Call, call.Type, call.Label, call.Values)
}

func (c *comparison) checkReads() {
	if plain, guarded := c.plain.count("read"), c.guarded.count("read"); guarded > plain {
		c.found(readsMore, "%d reads plain, %d guarded", plain, guarded)
	}
}

// count returns the number of provider calls of a kind.
func (o *outcome) count(kind string) int {
	calls := 0
	for _, call := range o.calls {
		if call.Call == kind {
			calls++
		}
	}
	return calls
}

// checkTolerance wants the guarded run to fail too where a provider has changed
// a configured value: the scenarios tolerate none.
func (c *comparison) checkTolerance() {
	for _, text := range c.plain.errors {
		if strings.HasPrefix(text, inconsistentResult) && strings.Contains(text, "strict_recased.") {
			c.found(tolerates, "%s", text)
		}
	}
}

// keysOf returns the keys of all the maps, sorted.
func keysOf[V any](all ...map[string]V) []string {
	union := map[string]V{}
	for _, one := range all {
		maps.Copy(union, one)
	}
	return slices.Sorted(maps.Keys(union))
}
