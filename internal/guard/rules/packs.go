package rules

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/settings/syntax"
)

//go:embed packs/*.hcl
var packFiles embed.FS

// builtinPacks holds the entries of all packs, as one document.
var builtinPacks = sync.OnceValues(func() (document, error) {
	var all document
	files, err := fs.Glob(packFiles, "packs/*.hcl")
	if err != nil {
		return all, err
	}
	for _, file := range files {
		if err := all.addPack(file); err != nil {
			return all, err
		}
	}
	return all, nil
})

func (d *document) addPack(file string) error {
	source, err := packFiles.ReadFile(file)
	if err != nil {
		return err
	}
	body, err := syntax.Parse(file, source)
	if err != nil {
		return err
	}
	r := newReader()
	// Only the user can accept a result that is not what they asked for, so no pack tolerates.
	_, blocks := r.Contents(body, nil, []string{settings.RuleBlock, filesBlock})
	parsed, err := r.document(blocks)
	if err != nil {
		return err
	}
	pack := strings.TrimSuffix(path.Base(file), ".hcl")
	for _, rule := range parsed.rules {
		rule.Pack = pack
		rule.Name = pack + "/" + rule.Name
		rule.Origin = "built-in pack " + pack
		d.rules = append(d.rules, rule)
	}
	for _, list := range parsed.files {
		list.pack = pack
		d.files = append(d.files, list)
	}
	return nil
}
