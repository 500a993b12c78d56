package output_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/steadyplan/steadyplan/internal/probe"
	"github.com/steadyplan/steadyplan/internal/probe/output"
)

// startChromium starts the chromium on PATH, without any traffic of its own.
func startChromium(t *testing.T) *rod.Browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "" && runtime.GOOS == "linux" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	process := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		Set("host-resolver-rules", "MAP * ~NOTFOUND")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	browser := rod.New().ControlURL(address).NoDefaultDevice().MustConnect()
	t.Cleanup(func() {
		if browser.Close() != nil {
			process.Kill()
		}
		process.Cleanup()
	})
	return browser
}

// tab is an open page. Its methods end the test if they fail.
type tab struct {
	*rod.Page
	t *testing.T
}

func open(t *testing.T, browser *rod.Browser, result *probe.Result, fragment string) tab {
	path := filepath.Join(t.TempDir(), output.HTMLFile)
	if err := os.WriteFile(path, []byte(written(t, output.HTML, result)), 0o600); err != nil {
		t.Fatal(err)
	}
	page := browser.MustPage("file://" + filepath.ToSlash(path) + fragment).Timeout(3 * time.Minute)
	page = page.WithPanic(func(problem any) { t.Fatal(problem) })
	return tab{page.MustWaitLoad(), t}
}

// shows waits until an expression has a value, since a list opens in a later event.
func (p tab) shows(expression, want string) {
	p.t.Helper()
	err := p.Timeout(30 * time.Second).Wait(rod.Eval(`want => String(`+expression+`) === want`, want))
	if err != nil {
		p.t.Fatalf("%s is %s, want %s", expression, p.MustEval(`() => String(`+expression+`)`), want)
	}
}

func (p tab) press(keys ...input.Key) { p.Keyboard.MustType(keys...) }

func (p tab) choose(filter, value string) {
	option := []string{`[value="` + value + `"]`}
	if err := p.MustElement("#"+filter).Select(option, true, rod.SelectorTypeCSSSector); err != nil {
		p.t.Fatal(err)
	}
}

const (
	status  = `document.getElementById("shown").textContent`
	rows    = `document.querySelectorAll(".finding").length`
	visible = `[...document.querySelectorAll(".cause")].filter(c => c.checkVisibility()).map(c => c.dataset.id)`
)

func TestThePageInABrowser(t *testing.T) {
	browser := startChromium(t)

	t.Run("opens on the causes, and builds no row until it is asked for", func(t *testing.T) {
		p := open(t, browser, large(), "")
		p.shows(status, "50 of 50 causes, with 5,000 faults")
		p.shows(`document.querySelectorAll("*").length < 3000`, "true")
		p.MustElement("#coverage summary").MustClick()
		p.shows(`document.querySelector(".type summary")?.textContent`,
			"cloud_type499 501 of 1,000 arguments, on create")
	})

	t.Run("filters combine", func(t *testing.T) {
		p := open(t, browser, large(), "")
		p.choose("harm", "crash")
		p.shows(status, "10 of 50 causes, with 1,000 faults")
		p.choose("guard", "unrepaired")
		p.shows(visible, "cause6,cause16,cause26,cause36,cause46")
		p.choose("type", "cloud_type100")
		p.shows(status, "5 of 50 causes, with 5 faults")
		p.MustElement("#query").MustInput("LONG[7].argument_16_")
		p.shows(visible, "cause16")
		p.MustElement("#query").MustInput(" nonesuch")
		p.shows(status, "0 of 50 causes, with 0 faults")
	})

	t.Run("works by keyboard alone", func(t *testing.T) {
		p := open(t, browser, large(), "")
		p.press(input.Slash)
		p.MustInsertText("argument_3_")
		p.shows(visible, "cause3")
		p.press(input.Tab, input.Tab, input.Tab, input.Tab, input.Enter) // past the three filters
		p.shows(rows, "50")
		const stopsBeforeButton = 2 + 3 + 50 // blocks of code, links, rows
		for range stopsBeforeButton + 1 {
			p.press(input.Tab)
		}
		p.press(input.Enter)
		p.shows(rows, "100")
		p.shows(`document.activeElement.textContent.includes("argument_3_50_")`, "true")
	})

	t.Run("fits a phone, and opens the cause that a link names", func(t *testing.T) {
		p := open(t, browser, large(), "#cause-cause2")
		p.MustSetViewport(320, 640, 1, false)
		p.shows(rows, "50")
		p.MustElement(".finding summary").MustClick()
		p.shows(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	})

	t.Run("shows a provider's markup as text", func(t *testing.T) {
		p := open(t, browser, withMarkup(), "#cause-one")
		p.MustElement("#coverage summary").MustClick()
		p.shows(`document.querySelector(".finding code")?.textContent.startsWith("</script><img")`, "true")
		p.shows(`document.querySelectorAll(".type").length + " " + document.images.length`, "2 0")
	})

	t.Run("has nothing to list for a sound provider", func(t *testing.T) {
		open(t, browser, &probe.Result{}, "").shows(status, "0 of 0 causes, with 0 faults")
	})
}
