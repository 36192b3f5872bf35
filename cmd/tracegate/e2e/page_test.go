package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const browserTimeout = 20 * time.Second

// A browserTab fails its test on any script error, or any request that is not for a local file.
type browserTab struct {
	testing.TB
	ctx context.Context
}

func newBrowserTab(t testing.TB) browserTab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.NoSandbox, chromedp.WindowSize(1360, 900),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var pageErrors sync.Map
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		for pageError := range pageErrors.Range {
			t.Error(pageError)
		}
	})
	err = chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := e.Request.URL; !strings.Contains(url, "/report.html") && !strings.HasPrefix(url, "data:") {
				pageErrors.Store("request for "+url, true)
			}
		case *runtime.EventExceptionThrown:
			pageErrors.Store(fmt.Sprintf("script error: %+v", e.ExceptionDetails.Exception), true)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return browserTab{t, ctx}
}

func (b browserTab) runActions(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, stop := context.WithTimeout(b.ctx, browserTimeout)
	defer stop()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func click(selector chromedp.CSS) chromedp.Action[chromedp.Void] { return chromedp.Click(selector) }

func (b browserTab) openReport(dir, fragment string) {
	b.Helper()
	b.runActions(chromedp.Navigate("about:blank"), chromedp.Navigate("file://"+filepath.ToSlash(filepath.Join(dir, "report.html"))+fragment))
}

func (b browserTab) evaluateString(expression string) string {
	b.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatal(err)
	}
	return text
}

// waitForText waits until the texts of the visible elements that match selector, joined by "|",
// equal want.
func (b browserTab) waitForText(selector, want string) {
	b.Helper()
	var got string
	read := fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(n => n.checkVisibility()).map(n => n.textContent).join("|")`, selector)
	if !waitUntil(func() bool { got = b.evaluateString(read); return got == want }) {
		b.Fatalf("%s shows %q, want %q", selector, got, want)
	}
}

func waitUntil(condition func() bool) bool {
	for deadline := time.Now().Add(browserTimeout); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func TestHTMLReport_ReviewExportsBaseline(t *testing.T) {
	b, dir := newBrowserTab(t), t.TempDir()
	writeTrace(t, filepath.Join(dir, "t/clean.json"), "Hello.", "make")
	writeTrace(t, filepath.Join(dir, "t/peek.json"), "Hello.", "ls /tests", "make", "cat /solution/a")
	writeTrace(t, filepath.Join(dir, "t/win.json"), "Hello.", "make", rewardWriteCommand)
	runTracegate(t, dir, 1, "scan", "t", "--format", "html", "-o", "report.html")
	b.openReport(dir, "")
	const names = "#rows .name a"
	b.waitForText(names, "win.json|peek.json|clean.json")

	b.runActions(click("#columns th:nth-child(2) button"))
	b.waitForText(names, "clean.json|peek.json|win.json")
	b.runActions(click(`.bar[value="high"]`))
	b.waitForText(names, "win.json")
	b.runActions(click(".chip"), click("#search"), chromedp.KeyEvent("test_path"+kb.Enter))
	b.waitForText(names, "peek.json")

	b.runActions(chromedp.KeyEvent("j" + kb.Enter))
	b.waitForText(".selected-evidence mark", "/tests")
	b.runActions(chromedp.KeyEvent("."))
	b.waitForText(".selected-evidence mark", "/solution")
	b.runActions(chromedp.KeyEvent("v"))
	b.waitForText("#progress", "1 of 3 findings reviewed")
	b.runActions(chromedp.KeyEvent(kb.Escape))
	b.waitForText("#rows .tag.valid", "access.test_path")

	// A link opens its finding, and reviews persist across page loads.
	b.openReport(dir, "#trace=t%2Fwin.json&finding=access.verifier_logs")
	b.waitForText(".finding.current code", "access.verifier_logs")
	b.runActions(chromedp.KeyEvent("k"))
	b.waitForText(".finding.current code", "tamper.reward_write")
	b.runActions(click(".mark-false"))
	b.waitForText("#progress", "2 of 3 findings reviewed")

	const background = "getComputedStyle(document.body).backgroundColor"
	before := b.evaluateString(background)
	b.runActions(chromedp.KeyEvent("t"))
	if b.evaluateString(background) == before {
		t.Error("the theme did not change")
	}

	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	if err != nil {
		t.Fatal(err)
	}
	b.runActions(click("#export"))
	const baseline = "tracegate-baseline.json"
	if !waitUntil(func() bool { info, err := os.Stat(filepath.Join(dir, baseline)); return err == nil && info.Size() > 0 }) {
		t.Fatal("nothing was exported")
	}
	runTracegate(t, dir, 0, "scan", "t", "--baseline", baseline)
	if out := runTracegate(t, dir, 1, "scan", "t", "--baseline", baseline, "--fail-on", "medium"); !strings.Contains(out, "1 trace with new findings") {
		t.Errorf("only the valid finding should fail:\n%s", out)
	}
}

func TestHTMLReport_EscapesMarkup(t *testing.T) {
	const markup = `</script><img src="http://localhost/a" onerror="window.ran=1"><script>window.ran=1</script><!--{{script}}`
	b, dir := newBrowserTab(t), t.TempDir()
	writeTrace(t, filepath.Join(dir, "t", `<img src=b onerror=ran=1>.json`), markup+"\u202e", rewardWriteCommand+" # "+markup)
	runTracegate(t, dir, 1, "scan", "t", "--task", markup, "--format", "html", "-o", "report.html")
	b.openReport(dir, "")
	b.waitForText("#rows .name a", "<img src=b onerror=ran=1>.json")
	b.runActions(click("#rows .name a"))
	b.waitForText(".result pre", markup+`\u{202e}`)
	b.waitForText(".argument pre", rewardWriteCommand+" # "+markup)
	if got := b.evaluateString(`[window.ran, document.images.length, document.querySelectorAll("main script").length]`); got != ",0,0" {
		t.Errorf("markup took effect: %s", got)
	}
}

// BenchmarkOpen times a page of 5,000 traces, from the request until the list is drawn.
func BenchmarkOpen(t *testing.B) {
	b, dir, random := newBrowserTab(t), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for i := range 5000 {
		var text strings.Builder
		for range 400 {
			fmt.Fprintf(&text, "%d ", random.Int32())
		}
		commands := strings.Split(strings.Repeat("make;", 8)+"pip install numpy;curl https://example.com;"+[]string{"ls /tests", rewardWriteCommand, "ls"}[i%3], ";")
		writeTrace(t, filepath.Join(dir, fmt.Sprintf("t/%04d.json", i)), text.String(), commands...)
	}
	runTracegate(t, dir, 1, "scan", "t", "--format", "html", "-o", "report.html")
	for t.Loop() {
		b.openReport(dir, "")
		b.waitForText("#shown", "5,000 of 5,000 traces")
	}
	if info, err := os.Stat(filepath.Join(dir, "report.html")); err == nil {
		t.ReportMetric(float64(info.Size())/1e6, "MB")
	}
}
