package relay

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/steadyplan/steadyplan/internal/plugin/provider"
)

// Cache is the place of one provider's description on disk. It is only ever a
// shortcut: an entry that cannot be read or written is passed over in silence.
type Cache struct{ file string }

// NewCache returns the entry in dir for a package whose hash has been verified,
// run with this environment. It keeps nothing if dir or hash is empty.
func NewCache(dir, verifiedHash string, env []string) Cache {
	if dir == "" || verifiedHash == "" {
		return Cache{}
	}
	key := sha256.Sum256([]byte(verifiedHash + "\x00" + strings.Join(switches(env), "\x00")))
	return Cache{filepath.Join(dir, "schemas", hex.EncodeToString(key[:16])+".v1")}
}

// Exists reports whether there is an entry, sound or not.
func (c Cache) Exists() bool {
	_, err := os.Stat(c.file)
	return err == nil
}

// Remove deletes the entry.
func (c Cache) Remove() { _ = os.Remove(c.file) }

// ignoredPrefixes start the names of variables that differ from run to run, and that no schema depends on.
var ignoredPrefixes = []string{
	"STEADYPLAN_", "TF_LOG", "TF_VAR_", "TF_CLI_ARGS", "TF_WORKSPACE", "PLUGIN_",
	"SHLVL", "OLDPWD", "MAKE", "MFLAGS", "_",
}

// switchValues turn a feature on or off, and are no secret.
var switchValues = []string{"true", "false", "1", "0", "yes", "no", "on", "off"}

// switches returns what a schema can depend on in the environment, without its
// secrets. An argument stops being required when the variable that gives its
// default is set, and some providers have variables that turn features on.
func switches(env []string) []string {
	var kept []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if value == "" || hasAnyPrefix(name, ignoredPrefixes) {
			continue
		}
		value = strings.ToLower(value)
		if slices.Contains(switchValues, value) {
			name += "=" + value
		}
		kept = append(kept, name)
	}
	slices.Sort(kept)
	return kept
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// An entry is a header, the identity schemas and the schemas. These are the offsets in the header, which starts with
// a checksum of all that follows it.
const (
	atProtocol         = 4
	atNoIdentities     = 5
	atIdentitiesLength = 6
	headerSize         = 10
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(entry []byte) uint32 { return crc32.Checksum(entry[atProtocol:], castagnoli) }

func encodeEntry(d description) []byte {
	entry := slices.Concat(make([]byte, headerSize), d.identities, d.schemas)
	entry[atProtocol] = byte(d.protocol)
	if d.noIdentities {
		entry[atNoIdentities] = 1
	}
	binary.BigEndian.PutUint32(entry[atIdentitiesLength:], uint32(len(d.identities)))
	binary.BigEndian.PutUint32(entry, checksum(entry))
	return entry
}

// decodeEntry fails on an entry that is cut short or damaged.
func decodeEntry(entry []byte) (description, bool) {
	if len(entry) < headerSize || binary.BigEndian.Uint32(entry) != checksum(entry) {
		return description{}, false
	}
	protocol := provider.Protocol(entry[atProtocol])
	body := entry[headerSize:]
	identitiesLength := int(binary.BigEndian.Uint32(entry[atIdentitiesLength:]))
	if identitiesLength > len(body) || !protocol.Supported() {
		return description{}, false
	}
	return description{
		protocol:     protocol,
		schemas:      body[identitiesLength:],
		identities:   body[:identitiesLength],
		noIdentities: entry[atNoIdentities] == 1,
	}, true
}

func (c Cache) load() (description, bool) {
	entry, err := os.ReadFile(c.file)
	if err != nil {
		return description{}, false
	}
	_ = os.Chtimes(c.file, time.Time{}, time.Now()) // in use, so not to be pruned
	return decodeEntry(entry)
}

func (c Cache) store(d description) {
	dir := filepath.Dir(c.file)
	if c.file == "" || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	// Parallel runs each write a file of their own and rename it into place.
	temp, err := os.CreateTemp(dir, "partial-*")
	if err != nil {
		return
	}
	defer os.Remove(temp.Name())
	_, writeErr := temp.Write(encodeEntry(d))
	closeErr := temp.Close()
	if writeErr == nil && closeErr == nil {
		_ = os.Rename(temp.Name(), c.file)
	}
	prune(dir)
}

// keepUnused is how long an entry stays after its last use.
const keepUnused = 14 * 24 * time.Hour

// ownFile matches the names that store gives.
var ownFile = regexp.MustCompile(`^([0-9a-f]{32}\.v\d+|partial-\d+)$`)

// prune removes only what store wrote: the user may keep other things in dir.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !ownFile.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > keepUnused {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
