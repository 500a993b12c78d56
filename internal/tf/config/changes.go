package config

import (
	"bytes"
	"crypto/sha256"
	"os"
	"slices"
)

// Unchanged reports whether the engine would still read the files that were loaded, with the same content.
func (c *Config) Unchanged() bool {
	loaded := 0
	for range c.files.digests.Range {
		loaded++
	}
	names := c.Files()
	for _, name := range names {
		content, err := os.ReadFile(c.files.absolute(name))
		if was, _ := c.files.digests.Load(name); err != nil || was != sha256.Sum256(content) {
			return false
		}
	}
	return len(names) == loaded
}

// Mentions reports whether any file has a word, if only in a comment.
func (c *Config) Mentions(word string) bool {
	return slices.ContainsFunc(c.Files(), func(name string) bool {
		content, err := os.ReadFile(c.files.absolute(name))
		return err != nil || bytes.Contains(content, []byte(word))
	})
}
