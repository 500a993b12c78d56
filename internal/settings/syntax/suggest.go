package syntax

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest offers the candidate nearest to a mistaken name, or else the fallback.
func Suggest(name string, candidates []string, fallback string) string {
	best, limit := "", min(2+len(name)/5, 4)
	for _, candidate := range candidates {
		if strings.HasSuffix(candidate, "/"+name) {
			return fmt.Sprintf("did you mean %q?", candidate)
		}
		if len(name) > len(candidate)+limit {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(name), candidate, nil)
		if distance <= limit && distance < len(name) {
			best, limit = candidate, distance-1
		}
	}
	if best == "" {
		return fallback
	}
	return fmt.Sprintf("did you mean %q?", best)
}
