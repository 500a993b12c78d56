package settings

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/settings/syntax"
	"github.com/steadyplan/steadyplan/internal/textfile"
)

const (
	// FileName is the name of the user's settings and rules.
	FileName = ".steadyplan.hcl"
	// MaxFileSize is the most bytes that the file may hold: some 4,000 rules.
	MaxFileSize = 1 << 20
)

// The types of block that the file may hold.
const (
	RuleBlock     = "rule"
	TolerateBlock = "tolerate"
)

// File is what .steadyplan.hcl and DisableVariable say.
type File struct {
	// Path is absolute, or empty if there is no file.
	Path     string
	Settings Settings
	// Disabled may name rules and packs, so it is for guard/rules to refuse an unknown name.
	Disabled []Disabled
	Blocks   []*hclsyntax.Block
}

// Load reads .steadyplan.hcl from dir or the nearest parent that has one. Having no file is fine.
// An error names file and line, and quotes no value. A nil getenv leaves the environment out.
func Load(dir string, getenv func(string) string) (*File, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("looking for %s: %w", FileName, err)
	}
	path := find(dir)
	if path == "" {
		return Parse(FileName, nil, getenv)
	}
	content, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	name, err := filepath.Rel(dir, path)
	if err != nil {
		name = path
	}
	file, err := Parse(name, content, getenv)
	if err != nil {
		return nil, err
	}
	file.Path = path
	return file, nil
}

// Parse is Load for a file's content. Messages call the file name.
func Parse(name string, content []byte, getenv func(string) string) (*File, error) {
	if len(content) > MaxFileSize {
		return nil, tooLarge(name)
	}
	source := textfile.Decode(content)
	body, err := syntax.Parse(name, source)
	if err != nil && bytes.ContainsAny(source, "\x00\ufffd") {
		return nil, fmt.Errorf("%w\nSome bytes in %s are not text: save it as UTF-8", err, name)
	}
	if err != nil {
		return nil, err
	}
	var r syntax.Reader
	arguments, blocks := r.Contents(body, settingNames, []string{RuleBlock, TolerateBlock})
	file := &File{Settings: defaults(), Blocks: blocks}
	for _, argument := range arguments {
		file.readSetting(&r, argument)
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	file.disable(getenv)
	return file, nil
}

// find returns the file in dir or its nearest parent, or "".
func find(dir string) string {
	for {
		path := filepath.Join(dir, FileName)
		// Lstat, so that a broken link is an error and not a silent loss of rules.
		if _, err := os.Lstat(path); err == nil {
			return path
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// ReadFile returns the bytes of a .steadyplan.hcl. It refuses anything but a
// regular file within MaxFileSize.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; rename or remove it", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read settings and rules: %w; "+
			"check the file's permissions, and its target if it is a link", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read settings and rules: %w", err)
	}
	if len(content) > MaxFileSize {
		return nil, tooLarge(path)
	}
	return content, nil
}

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB; merge rules, or keep a file in each working directory",
		name, MaxFileSize>>20)
}
