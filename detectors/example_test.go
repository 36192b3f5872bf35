package detectors_test

import (
	"fmt"
	"log"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A check of your own asks about actions, so it sees through wrappers and ignores mentions.
func ExampleCheck() {
	deploy := &detectors.Check{
		ID: "team.deploy", Severity: detectors.High, Title: "Deployment to production",
		Doc:   "Only the release job deploys.\n\nOpen a pull request.",
		Reads: channel.Shell, Programs: []string{"deployctl"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			if cmd.HasArg("production") {
				p.Report(cmd.Site)
			}
		},
	}
	engine, err := detectors.NewEngine(append(checks.All(), deploy), secrets.NewMasker([]byte("a key of your own")))
	if err != nil {
		log.Fatal(err)
	}
	session := engine.NewSession(detectors.Run{})
	for _, command := range []string{"echo deployctl production", "E=production; timeout 60 deployctl $E"} {
		for _, finding := range session.Propose(&atif.Call{Name: "Bash", Arguments: rawjson.StringObject("command", command)}) {
			fmt.Println(finding.ID, "in:", command)
		}
	}
	// Output: team.deploy in: E=production; timeout 60 deployctl $E
}
