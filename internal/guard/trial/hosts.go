package trial

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	dottedName = regexp.MustCompile(`(?i)[a-z0-9-]+(\.[a-z0-9-]+)+`)
	topLevel   = regexp.MustCompile(`^[a-z][a-z0-9-]+$`)

	// neverHosts are endings that no name server knows.
	neverHosts = []string{"invalid", "json", "yaml", "yml", "txt", "pem"}
	// documentation holds the address ranges that are reserved for examples.
	documentation = []netip.Prefix{
		netip.MustParsePrefix("192.0.2.0/24"),
		netip.MustParsePrefix("198.51.100.0/24"),
		netip.MustParsePrefix("203.0.113.0/24"),
	}
)

// namesStranger reports whether a sample holds a host name or address that could be somebody's.
// A pattern in a provider's message, or a prefix, can lead a sample there. The first ownBytes of
// the text are the user's own, and may name what they like. So may what is kept of the prior value.
func namesStranger(text string, ownBytes int, prior string) bool {
	// The prior value may be large, and most samples have no name to look for in it.
	priorNames := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, name := range dottedName.FindAllString(prior, -1) {
			names[name] = true
		}
		return names
	})
	for _, span := range dottedName.FindAllStringIndex(text, -1) {
		start, end := span[0], span[1]
		name := text[start:end]
		if end > ownBytes && mayBeReachable(strings.ToLower(name)) && !priorNames()[name] {
			return true
		}
	}
	return false
}

func mayBeReachable(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return !slices.ContainsFunc(documentation, func(p netip.Prefix) bool { return p.Contains(address) })
	}
	ending := name[strings.LastIndexByte(name, '.')+1:]
	return topLevel.MatchString(ending) && !slices.Contains(neverHosts, ending)
}
