package trial

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// version matches a number or a version. Its second group is the part to count up.
var version = regexp.MustCompile(`^(v?\d+\.)?(\d{1,9})(\.\d+)?([-+][\w+-]*)?$`)

// likePrior returns a different value in the prior one's format, if that format cannot name a host.
func likePrior(prior string, v variant, serial int) []string {
	step := 1
	if v == high {
		step = 7
	}
	if moment, err := time.Parse(time.RFC3339, prior); err == nil {
		// Every field changes, in case the provider derives a value from just one.
		later := moment.AddDate(step, step, step).Add(time.Duration(step) * (time.Hour + time.Minute + time.Second))
		return []string{later.Format(time.RFC3339)}
	}
	if parts := version.FindStringSubmatch(prior); parts != nil {
		n, _ := strconv.Atoi(parts[2]) // the pattern admits only numbers
		return []string{parts[1] + strconv.Itoa(n+step) + parts[3] + parts[4]}
	}
	if isBase64Text(prior) {
		return []string{base64.StdEncoding.EncodeToString([]byte(host(v, serial)))}
	}
	return nil
}

// isBase64Text reports whether text is surely encoded. Many a short word is valid base64 too.
func isBase64Text(text string) bool {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(decoded) <= 8 {
		return false
	}
	return !strings.ContainsFunc(string(decoded), func(r rune) bool {
		printable := ' ' <= r && r <= '~'
		return !printable && !strings.ContainsRune("\r\n\t", r)
	})
}
