package trial

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/steadyplan/steadyplan/internal/guard/sample"
	"github.com/steadyplan/steadyplan/internal/tf/values"
)

// leaf is the search for values of one string, number or bool that the provider accepts.
type leaf struct {
	at hole
	// queue holds the candidates of each variant. The first is in use, so it is never empty.
	queue [2][]cty.Value
	// documents holds those that come before all others, even before what the provider's objections suggest.
	documents [2][]cty.Value
	// rejected holds the values that the provider refused, and hints what it said to each.
	rejected []cty.Value
	hints    []string
}

// newLeaf starts a search. serial keeps the samples of different leaves apart.
func newLeaf(h hole, serial int) *leaf {
	l := &leaf{at: h}
	for _, v := range []variant{low, high} {
		if h.unknown.Type() == cty.String {
			l.documents[v] = stringValues(documents(h, v, serial))
		}
		usable := l.usable(slices.Concat(l.documents[v], candidates(h, v, serial)))
		switch {
		case len(usable) > 0:
			l.queue[v] = usable
		case values.Present(h.prior):
			l.queue[v] = []cty.Value{h.prior}
		default:
			l.queue[v] = candidates(h, v, serial)
		}
	}
	return l
}

func (l *leaf) names() []string { return attributeNames(l.at.path) }

func (l *leaf) value(v variant) cty.Value { return l.queue[v][0] }

// isFreeText reports whether the low sample is the first guess, which is in no format of the provider's.
func (l *leaf) isFreeText() bool {
	first := l.value(low)
	return first.Type() == cty.String && strings.Contains(first.AsString(), lowHostStart)
}

// another returns a sample like the low one that sorts elsewhere, and elsewhere again for each nth.
func (l *leaf) another(nth int) cty.Value {
	first := l.value(low)
	if first.Type() != cty.String {
		return l.queue[low][(1+nth)%len(l.queue[low])]
	}
	// The letter jumps about, so that two holes do not keep their order.
	letter := string(rune('a' + (7+nth*11+l.at.index*(5+nth*8))%26))
	text := first.AsString()
	text = strings.Replace(text, lowHostStart, letter+"-sample", 1)
	text = strings.Replace(text, lowWordStart, letter+"sample", 1)
	if text != first.AsString() {
		return cty.StringVal(text)
	}
	return l.queue[low][(1+nth)%len(l.queue[low])]
}

// usable keeps the new candidates that the hole allows and that change its value.
func (l *leaf) usable(candidates []cty.Value) []cty.Value {
	return slices.DeleteFunc(candidates, func(v cty.Value) bool {
		if !l.at.allows(v) || v.RawEquals(l.at.prior) || slices.ContainsFunc(l.rejected, v.RawEquals) {
			return true
		}
		return v.Type() == cty.String && namesStranger(v.AsString(), len(l.at.prefix()), l.at.priorText())
	})
}

// reject drops the candidate in use, and reports whether another has taken its place. What the
// provider says of the low sample goes for the high one too.
func (l *leaf) reject(v variant, message string) bool {
	refused := l.value(v)
	l.rejected = append(l.rejected, refused)
	l.hints = append(l.hints, message)

	suggested := l.usable(sample.Suggest(message, l.at.unknown.Type()))
	for which := v; which <= high; which++ {
		next := l.usable(slices.Concat(l.documents[which], suggested, l.queue[which][1:]))
		if len(next) > 0 {
			l.queue[which] = next
		}
		// The high sample starts with the second suggestion, so as to differ from the low one.
		if len(suggested) > 1 {
			suggested = slices.Concat(suggested[1:], suggested[:1])
		}
	}
	return !l.value(v).RawEquals(refused)
}

// follow replays the objections that another leaf of the same attribute has met.
func (l *leaf) follow(other *leaf) {
	alreadyHeard := min(len(l.hints), len(other.hints))
	for _, message := range other.hints[alreadyHeard:] {
		l.reject(low, message)
	}
	// Equal elements would merge in a set.
	if l.value(high).RawEquals(other.value(high)) && len(l.queue[high]) > 1 {
		l.queue[high] = l.queue[high][1:]
	}
}
