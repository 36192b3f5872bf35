package archive

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// The names of the documents at the root of an ATIF v2 archive.
const (
	ATIFTrajectoriesName = "atif.jsonl"
	ATIFEventsName       = "atif-e.jsonl"
)

// A layoutChecker collects the ways in which a tar departs from the archive that ATIF v2 defines.
type layoutChecker struct {
	entryCount, fileCount int
	violations            []atif.Violation
}

// checkEntry must be called for every entry, in stored order.
func (c *layoutChecker) checkEntry(member Member) {
	c.entryCount++
	if storedName := member.Tar.Name; path.IsAbs(storedName) || strings.Contains("/"+storedName+"/", "/../") {
		c.addViolation("a name must be relative and have no ..")
	}
	switch {
	case member.IsFile():
		c.fileCount++
		if c.fileCount == 1 && member.Name != ATIFTrajectoriesName {
			c.addViolation("the first file must be " + ATIFTrajectoriesName)
		}
	case member.Mode.Type()&^fs.ModeDir != 0 || member.Tar.Linkname != "":
		c.addViolation("links and devices are not allowed")
	}
}

func (c *layoutChecker) addViolation(message string) {
	const maxViolationCount = 100
	if len(c.violations) < maxViolationCount {
		c.violations = append(c.violations, atif.Violation{Path: fmt.Sprint("archive entry ", c.entryCount), Message: message})
	}
}
