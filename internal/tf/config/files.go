package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// errSyntax marks a file that was found but not understood.
var errSyntax = errors.New("not valid configuration syntax; the engine's validate command tells more")

// fileReader reads files under the root directory. Every name that it takes or
// gives is relative to that directory and has forward slashes.
type fileReader struct {
	root string
	tofu bool
	// slots limits how many files are open, or being parsed, at once.
	slots chan struct{}
	// digests holds a digest of each file that has been parsed, by its name.
	digests sync.Map
}

func newFileReader(root string, tofu bool) *fileReader {
	return &fileReader{root: root, tofu: tofu, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// absolute is the name to open a file by.
func (r *fileReader) absolute(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.root, name)
}

// relative respells a name that may be absolute or have the system's separators.
func (r *fileReader) relative(name string) string {
	if filepath.IsAbs(name) {
		if rel, err := filepath.Rel(r.root, name); err == nil {
			name = rel
		}
	}
	return path.Clean(filepath.ToSlash(name))
}

// suffixes pairs the ending of a Terraform file with that of the OpenTofu file that shadows it.
type suffixes []struct{ terraform, tofu string }

var (
	moduleSuffixes = suffixes{{".tf", ".tofu"}, {".tf.json", ".tofu.json"}}
	testSuffixes   = suffixes{{".tftest.hcl", ".tofutest.hcl"}, {".tftest.json", ".tofutest.json"}}
)

// list names the files of a directory that the engine reads, in its order.
func (r *fileReader) list(dir string, kinds suffixes) ([]string, error) {
	r.slots <- struct{}{}
	entries, err := os.ReadDir(r.absolute(dir))
	<-r.slots
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	present := map[string]bool{}
	for _, entry := range entries {
		// Editors' other leftovers, name~ and #name#, have none of the suffixes.
		present[entry.Name()] = !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
	}
	var names []string
	for _, entry := range entries {
		if present[entry.Name()] && r.engineReads(entry.Name(), kinds, present) {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names, nil
}

// engineReads reports whether a file is of one of the kinds, and no other that is present shadows it.
func (r *fileReader) engineReads(name string, kinds suffixes, present map[string]bool) bool {
	for _, kind := range kinds {
		if stem, ok := strings.CutSuffix(name, kind.terraform); ok {
			shadowed := r.tofu && present[stem+kind.tofu]
			return !shadowed
		}
		if strings.HasSuffix(name, kind.tofu) {
			return r.tofu
		}
	}
	return false
}

// moduleBlocks returns a directory's top-level blocks with its override files applied.
func (r *fileReader) moduleBlocks(dir string) (hclsyntax.Blocks, error) {
	names, err := r.list(dir, moduleSuffixes)
	if err != nil {
		return nil, err
	}
	files := make([]hclsyntax.Blocks, len(names))
	errs := make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { files[i], errs[i] = r.parse(name) })
	}
	group.Wait()

	var blocks, overrides hclsyntax.Blocks
	for i, name := range names {
		switch {
		case errs[i] != nil:
			return nil, errs[i]
		case isOverride(name):
			overrides = append(overrides, files[i]...)
		default:
			blocks = append(blocks, files[i]...)
		}
	}
	return applyOverrides(blocks, overrides), nil
}

// isOverride is true of override.tf and NAME_override.tf, in either syntax and for either engine.
func isOverride(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".json")
	stem := strings.TrimSuffix(base, path.Ext(base))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

func isJSON(name string) bool { return strings.HasSuffix(name, ".json") }

func (r *fileReader) read(name string) ([]byte, error) { return os.ReadFile(r.absolute(name)) }

// parse returns the top-level blocks of a file in either syntax.
func (r *fileReader) parse(name string) (hclsyntax.Blocks, error) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()

	text, err := r.read(name)
	if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	r.digests.Store(name, sha256.Sum256(text))
	parse := parseNative
	if isJSON(name) {
		parse = parseJSON
	}
	blocks, diags := parse(text, name)
	if diags.HasErrors() {
		return nil, syntaxError(name, diags)
	}
	return blocks, nil
}

func parseNative(text []byte, name string) (hclsyntax.Blocks, hcl.Diagnostics) {
	file, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if body, ok := file.Body.(*hclsyntax.Body); ok {
		return body.Blocks, diags
	}
	return nil, diags
}

// syntaxError leaves out the parser's words, since some of them quote the file.
func syntaxError(name string, diags hcl.Diagnostics) error {
	pos := Pos{File: name, Line: 1}
	for _, diag := range diags {
		if diag.Subject != nil {
			pos.Line = diag.Subject.Start.Line
			break
		}
	}
	return fmt.Errorf("%s: %w", pos, errSyntax)
}
