package trial

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/sample"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// candidates returns first guesses for a primitive hole, likeliest first. serial keeps those of
// different holes apart.
func candidates(h hole, v variant, serial int) []cty.Value {
	switch h.unknown.Type() {
	case cty.Bool:
		return []cty.Value{cty.BoolVal(v == low), cty.BoolVal(v != low)}
	case cty.Number:
		return numbers(h, v, int64(serial))
	}
	return stringValues(texts(h, v, serial))
}

func stringValues(texts []string) []cty.Value {
	var all []cty.Value
	for _, text := range texts {
		all = append(all, cty.StringVal(text))
	}
	return all
}

// numbers go far in the high sample, so that whatever is derived from them, down to a year, has
// changed in one of the two.
func numbers(h hole, v variant, serial int64) []cty.Value {
	base := cty.NumberIntVal(serial)
	if values.Present(h.prior) && h.prior.Type() == cty.Number {
		base = h.prior
	}
	steps := []int64{1, -1, 2}
	if v == high {
		steps = []int64{443, 7, 2, -2}
	}
	var all []cty.Value
	for _, step := range steps {
		all = append(all, base.Add(cty.NumberIntVal(step)))
	}
	// Where the engine knows the range, only numbers near its ends may be allowed.
	least, _ := h.unknown.Range().NumberLowerBound()
	most, _ := h.unknown.Range().NumberUpperBound()
	for _, bound := range []cty.Value{least, most} {
		if bound.IsKnown() && !bound.AsBigFloat().IsInf() {
			all = append(all, bound, bound.Add(cty.NumberIntVal(1)), bound.Subtract(cty.NumberIntVal(1)))
		}
	}
	return append(all, base.Multiply(cty.NumberIntVal(2+int64(v))))
}

// How the low samples start. No letter sorts before them.
const (
	lowHostStart = "0-sample"
	lowWordStart = "aasample"
)

// host is the first guess for any string. A provider may send credentials to what it is given, so
// it is a name that can never resolve.
func host(v variant, serial int) string {
	if v == low {
		return fmt.Sprintf("%s-%d.invalid", lowHostStart, serial)
	}
	// Counting down reverses the order of the high samples.
	return fmt.Sprintf("zz-sample-%d.invalid", 999-serial%999)
}

// word is for arguments that have refused a host name.
func word(v variant, serial int) string {
	letter := string('a' + rune(serial%26))
	if v == low {
		return lowWordStart + letter
	}
	return "zzsample" + letter
}

// inHostName matches the start of a URL that has not got past its host.
var inHostName = regexp.MustCompile(`//[^/\s"]*$`)

func texts(h hole, v variant, serial int) []string {
	prefix := h.prefix()
	all := likePrior(h.priorText(), v, serial)
	all = append(all, prefix+host(v, serial))
	if inHostName.MatchString(prefix) {
		return all // any other ending could make a real host of it
	}

	digits := strconv.Itoa(1 + serial + int(v)*7)
	all = append(all, prefix+word(v, serial), prefix+digits)
	if prefix != "" {
		return all
	}
	for _, text := range sample.Formats() {
		sibling, ok := sample.Sibling(text)
		if ok && v == high {
			text = sibling
		}
		all = append(all, text)
	}
	return all
}
