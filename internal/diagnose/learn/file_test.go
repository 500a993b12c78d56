package learn_test

import (
	"strings"
	"testing"

	"github.com/steadyplan/steadyplan/internal/settings"
)

func TestLearningChangesNoExistingByte(t *testing.T) {
	for before, gap := range map[string]string{
		"# Caf\xe9":           "\n\n",
		"# Café\n\n":          "",
		"\ufeff# Caf\xe9\r\n": "\r\n",
	} {
		w := newWorkspace(t, updated("version", "size"))
		w.write(settings.FileName, before)
		w.learn("Added")
		added, kept := strings.CutPrefix(w.read(settings.FileName), before+gap)
		if !kept || strings.TrimLeft(added, "\r\n") != added || len(w.learned()) != 1 {
			t.Errorf("%q became %q", before, w.read(settings.FileName))
		}
		if gap == "\r\n" && strings.Count(added, "\n") != strings.Count(added, "\r\n") {
			t.Errorf("mixed line ends in %q", added)
		}
	}
}

func TestAFileInUTF16IsLeftAlone(t *testing.T) {
	const before = "\xff\xfe#\x00\n\x00"
	w := newWorkspace(t, updated("version", "size"))
	w.write(settings.FileName, before)
	_, err := w.run()
	if err == nil || !strings.Contains(err.Error(), "Save it as UTF-8") || !strings.Contains(err.Error(), `rule "`) {
		t.Errorf("got %v", err)
	}
	if got := w.read(settings.FileName); got != before {
		t.Errorf("it became %q", got)
	}
}
