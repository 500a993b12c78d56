package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/steadyplan/steadyplan/internal/report"
)

func TestParallelUnitsKeepTheirSectionsWholeAndTheCommentWithinItsLimit(t *testing.T) {
	t.Parallel()
	const units, limit = 40, 30000
	name := filepath.Join(t.TempDir(), "comment.md")
	sections := make([]string, units)
	var writing sync.WaitGroup
	for i := range units {
		about := report.Run{Command: "plan", Directory: fmt.Sprint("unit", i)}
		r := report.Report{Warnings: slices.Repeat([]string{strings.Repeat(about.Directory+" ", 100)}, 5)}
		sections[i] = r.Markdown(about, limit)
		writing.Go(func() { _ = appendMarkdown(name, r, about, limit) }) // the last ones find it full
	}
	writing.Wait()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	rest := string(content)
	for _, section := range sections {
		rest = strings.Replace(rest, section, "", 1)
	}
	// One section may have been cut off to fit.
	if len(content) > limit || len(content) < limit/2 || strings.Count(rest, "###") > 1 {
		t.Errorf("the comment has %d bytes, and beside whole sections:\n%s", len(content), rest)
	}
}
