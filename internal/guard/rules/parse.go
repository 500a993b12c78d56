package rules

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/settings/syntax"
)

const filesBlock = "file_resources"

// A document is the blocks of one file.
type document struct {
	rules     []Rule
	tolerates []Entry
	files     []fileResources
}

// A reader reads the blocks of one file.
type reader struct {
	syntax.Reader
	// origins holds the place of each rule and tolerate block so far, by name.
	origins map[string]string
}

func newReader() *reader { return &reader{origins: map[string]string{}} }

func (r *reader) document(blocks []*hclsyntax.Block) (document, error) {
	var doc document
	for _, block := range blocks {
		switch block.Type {
		case settings.RuleBlock:
			doc.rules = append(doc.rules, r.rule(block))
		case settings.TolerateBlock:
			doc.tolerates = append(doc.tolerates, r.tolerate(block))
		case filesBlock:
			doc.files = append(doc.files, r.fileResources(block))
		}
	}
	return doc, r.Err()
}
