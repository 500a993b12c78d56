package enginelog

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/steadyplan/steadyplan/internal/tf/addr"
	"github.com/steadyplan/steadyplan/internal/tf/attrpath"
)

// reasons lists the phrases that start a reason, in tight form. Of two that
// start at the same place, the first counts.
var reasons = []struct {
	phrase string
	reason Reason
}{
	{"wasknown,", KnownToUnknown},
	{"waspresent,", BecameAbsent},
	{"wasabsent,", BecamePresent},
	{"wasnull", NullToValue},
	{"wascty.", ValueChanged},
	{"inconsistentvaluesfor", Sensitive},
	{"plannedsetelement", SetElement},
	{"actualsetelement", SetElement},
	{"newelement", ElementAppeared},
	{"newblockkey", ElementAppeared},
	{"hasappeared", ElementAppeared},
	{"hasvanished", ElementVanished},
	{"blockcountchanged", BlockCount},
	{"blocksetlengthchanged", BlockSetLength},
	{"lengthchanged", LengthChanged},
	{"wrongfinalvaluetype", WrongType},
	{"finalvalue", BrokenRefinement},
	{"butnow", ValueChanged}, // the values were retyped
}

var reasonPhrases = func() []string {
	phrases := make([]string, len(reasons))
	for i, r := range reasons {
		phrases[i] = r.phrase
	}
	return phrases
}()

var (
	pathStart  = regexp.MustCompile(`(?:^|\s)\.\n?[\pL_]`)
	dotless    = regexp.MustCompile(`^[a-z]\S*:`)
	countsText = regexp.MustCompile(`^from(\d{1,9})to(\d{1,9})`)
)

// readFault reads "PATH: REASON". The path is missing for the whole object.
func readFault(s squeezed) (attrpath.Path, Reason, Shape) {
	before, after, which := s.cut(reasonPhrases...)
	path := findPath(before.String())
	if which < 0 {
		return path, ReasonUnknown, Shape{}
	}
	reason, shape := reasons[which].reason, Shape{}
	switch reason {
	case ValueChanged, NullToValue:
		values := s.tight[len(before.tight):]
		if !strings.HasPrefix(values, "was") {
			_, was, _ := strings.Cut(before.tight, ":was")
			values = was + values
		}
		reason, shape = compareValues(strings.TrimPrefix(values, "was"))
	case SetElement:
		shape = elementShape(after.tight)
	case BlockCount, BlockSetLength, LengthChanged:
		if match := countsText.FindStringSubmatch(after.tight); match != nil {
			shape.WasCount, _ = strconv.Atoi(match[1])
		}
	}
	return path, reason, shape
}

func findPath(text string) attrpath.Path {
	text = text[:min(len(text), maxPath)]
	if dotless.MatchString(text) {
		return readPath(unwrap(text))
	}
	if at := pathStart.FindStringIndex(text); at != nil {
		return readPath(unwrap(strings.TrimSpace(text[at[0]:])))
	}
	return nil
}

// compareValues reads "A,butnowB", of which any part may be cut off.
func compareValues(text string) (Reason, Shape) {
	// The first value may itself say "but now".
	skip := 0
	if literal, ok := strings.CutPrefix(text, literalStart); ok {
		skip = len(literalStart) + literalLength(literal)
	}
	wasEnd, now, _ := strings.Cut(text[skip:], "butnow")
	was := strings.TrimSuffix(text[:skip]+wasEnd, ",")
	shape := Shape{
		WasZero:     isZero(was),
		NowZero:     isZero(now),
		Placeholder: hasPlaceholder(was),
	}
	switch {
	case strings.HasPrefix(was, "null"):
		shape.NullOrEmpty = empty.MatchString(now)
		return NullToValue, shape
	case strings.HasPrefix(now, "null"):
		shape.NullOrEmpty = empty.MatchString(was)
		return ValueToNull, shape
	case strings.HasPrefix(now, "unknown"):
		return KnownToUnknown, shape
	}
	a, aWhole := primitive(was)
	b, bWhole := primitive(now)
	if aWhole && bWhole {
		shape.Respelled, shape.Change = respelled(a, b), changeDigest(a, b)
	}
	return ValueChanged, shape
}

var (
	empty     = regexp.MustCompile(`^cty\.(?:stringval\(""\)|(?:list|set|map)valempty|empty(?:object|tuple)val)`)
	zero      = regexp.MustCompile(`^cty\.(?:false|zero|numberintval\(0\))`)
	number    = regexp.MustCompile(`^cty\.number\w+val\(([^()]+)\)`)
	knownLeaf = regexp.MustCompile(`cty\.(?:stringval|number\w+val|true|false)`)
)

func isZero(value string) bool { return empty.MatchString(value) || zero.MatchString(value) }

// hasPlaceholder looks for what the legacy SDK writes in place of an unknown.
func hasPlaceholder(value string) bool {
	return strings.Contains(value, "<computed>") || strings.Contains(value, "74d93920-ed26-11e3-ac10-0800200c9a66")
}

func elementShape(element string) Shape {
	unknown := strings.Contains(element, "cty.unknownval")
	return Shape{
		AllUnknown:  unknown && !knownLeaf.MatchString(element),
		Placeholder: hasPlaceholder(element),
	}
}

// primitive returns the text of a string or a number, if it is all there.
func primitive(value string) (string, bool) {
	if literal, ok := strings.CutPrefix(value, literalStart); ok {
		n := addr.QuotedLength(literal)
		if n == 0 {
			return "", false
		}
		return literal[1 : n-1], true
	}
	if match := number.FindStringSubmatch(value); match != nil {
		return match[1], true
	}
	return "", false
}

// respelled takes tight values, in which case and spaces are already gone.
func respelled(a, b string) bool {
	trim := func(s string) string { return strings.Trim(strings.TrimSuffix(s, `\n`), "/.") }
	a, b = trim(a), trim(b)
	if len(a) > len(b) {
		a, b = b, a
	}
	masked := strings.Contains(a, "***") || strings.Contains(a, "redacted") || strings.Contains(a, "xxx")
	return a != "" && !masked && (a == b || strings.HasSuffix(b, "/"+a) || strings.HasSuffix(b, ":"+a))
}

// changeDigest leaves out what two values share at either end, so that "v1" to
// "v2" is the same change as "release v1!" to "release v2!".
func changeDigest(a, b string) uint64 {
	if a == b {
		return 0
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return digest(a + " " + b)
}
