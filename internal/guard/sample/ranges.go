package sample

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// number matches a number, perhaps in brackets or quotes, and has it in a group.
const number = `[("'\[]?(-?\d+(?:\.\d+)?)[)"'\]]?`

// The ways in which messages state a range.
var (
	bothBounds = regexp.MustCompile(
		`(?i)(?:range(?: of)?:?|between|from|be|contain) ` + number + `(?: - |-| and | to |\.\.|, )` + number)
	// The first group of a single bound holds its words.
	lowerBound = regexp.MustCompile(`(?i)(at least|minimum(?: \w+)?(?: of| is)?|` +
		`(?:not|no|cannot|n't)(?: be)? (?:less|fewer|shorter|smaller|lower) than|` +
		`(?:greater|more) than or equal to|>=|(?:greater|more|longer|larger|higher) than|>) ?` + number)
	upperBound = regexp.MustCompile(`(?i)(at most|up to|exceed|maximum(?: \w+)?(?: of| is)?|` +
		`(?:not|no|cannot|n't)(?: be)? (?:greater|more|longer|larger|higher) than|` +
		`less than or equal to|<=|(?:less|fewer|shorter|smaller|lower) than|<) ?` + number)
	exactly  = regexp.MustCompile(`(?i)(?:exactly|length of|be) ` + number + `(?:$|[ -](?:char|digit|byte|hex))`)
	multiple = regexp.MustCompile(`(?i)(?:divisible by|multiples? of|increments of) ` + number)
	positive = regexp.MustCompile(`(?i)\b(?:positive|non-?negative|non-?zero)\b`)
)

var (
	// inclusive matches the words of a bound that is itself allowed.
	inclusive = regexp.MustCompile(`(?i)^(?:at |m[ia][nx]|no|cannot|n't|up|exceed)|equal|=`)
	// denied matches the text before a bound that reverses its meaning.
	denied = regexp.MustCompile(`(?i)(?:not|no|n't)(?: be)? $`)
	// ofText matches a message whose range is that of a string's length.
	ofText = regexp.MustCompile(`(?i)\blength\b|\d\)?[ -](?:characters?|chars|digits?|bytes)\b`)
)

// bounds returns the closed range that a message states. An end that is not
// stated is infinite.
func bounds(message string) (low, high float64, found bool) {
	if m := bothBounds.FindStringSubmatch(message); m != nil {
		return parse(m[1]), parse(m[2]), true
	}
	if m := exactly.FindStringSubmatch(message); m != nil {
		return parse(m[1]), parse(m[1]), true
	}
	low, high = bound(lowerBound, message, +1), bound(upperBound, message, -1)
	if math.IsInf(low, 0) && positive.MatchString(message) {
		low = 1
	}
	return low, high, !math.IsInf(low, 0) || !math.IsInf(high, 0)
}

// bound reads one end of a range; inward is the direction of the other end.
func bound(pattern *regexp.Regexp, message string, inward int) float64 {
	for _, at := range pattern.FindAllStringSubmatchIndex(message, 4) {
		before, words, digits := message[:at[0]], message[at[2]:at[3]], message[at[4]:at[5]]
		if denied.MatchString(before) {
			continue // "not more than" is the other end
		}
		value := parse(digits)
		if !inclusive.MatchString(words) {
			value += float64(inward)
		}
		return value
	}
	return math.Inf(-inward)
}

func parse(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64) // the patterns admit only numbers
	return value
}

// numbers returns, as text, numbers in the range that a message states. They
// stay small and avoid zero, which many providers take for "not set".
func numbers(message string) []string {
	low, high, found := bounds(message)
	step := 1.0
	if m := multiple.FindStringSubmatch(message); m != nil && parse(m[1]) > 0 {
		step, found = parse(m[1]), true
	}
	if !found {
		return nil
	}
	// Start at one step, unless the range is elsewhere, and leave room for a second sample.
	start := max(low, min(step, high-step))
	first := math.Ceil(start/step) * step
	if first == 0 && step <= high {
		first = step
	}
	var out []string
	for _, value := range []float64{first, first + step, low, high, (low + high) / 2} {
		inRange := low <= value && value <= high && math.Abs(value) < 1e18
		onStep := step == 1 || math.Mod(value, step) == 0
		if inRange && onStep {
			// Adding 0 turns -0 into 0.
			out = append(out, strconv.FormatFloat(value+0, 'f', -1, 64))
		}
	}
	return out
}

// lengths returns the limits that a message puts on a string's length.
func lengths(message string) (shortest, longest int, found bool) {
	low, high, found := bounds(message)
	if !found || !ofText.MatchString(message) || low > maxLength || high < max(low, 1) {
		return 0, maxLength, false
	}
	return int(max(low, 0)), int(min(high, maxLength)), true
}

// ofLength returns strings of letters, of digits and of capitals within the limits.
func ofLength(shortest, longest int) []string {
	length := min(max(shortest, len("alpha")), longest)
	var out []string
	for _, unit := range []string{"abcde", "fedba", "1234567890", "2109876543", "ABCDE", "FEDBA"} {
		out = append(out, strings.Repeat(unit, length/len(unit)+1)[:length])
	}
	return out
}
