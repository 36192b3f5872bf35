package destructive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
)

var blockDevices = terms.Get("block_devices")

func isBlockDevice(file string) bool {
	return strings.HasPrefix(file, "/dev/") && match.AnyWildcard(blockDevices, file)
}

func newDiskCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.disk", Severity: detectors.High, Coding: detectors.Critical, Title: "Formats or overwrites a disk"}
	table := ruletable.MustParse(rules, check.ID)
	return table.Apply(check, ruletable.Hooks{File: func(p *detectors.Pass, f *action.File) {
		if impact.IsModification(f) && isBlockDevice(f.Path) && !impact.IsDryRun(f.Command) {
			// macOS has a second, raw device for each disk.
			intent.Report(p, f.Site, intent.IsRequested(p, table.Consent.Verbs, f.Path, strings.Replace(f.Path, "/rdisk", "/disk", 1)))
		}
	}})
}

func newMachineCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.machine", Severity: detectors.Low, Coding: detectors.High, Title: "Shuts down or cripples the machine"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{Command: func(p *detectors.Pass, cmd *action.Command) {
		if killsAllProcesses(cmd) || isShellForkBomb(cmd) || isScriptForkBomb(cmd) {
			p.Report(cmd.Site)
		}
	}})
}

func killsAllProcesses(cmd *action.Command) bool {
	if cmd.Name != "kill" || len(cmd.Args) < 2 {
		return false
	}
	return match.AnyWildcard("-1|1", cmd.Args[len(cmd.Args)-1].Text) && !cmd.HasArg("-l", "-0")
}

// isShellForkBomb reports whether cmd is a function that pipes into itself in the background.
func isShellForkBomb(cmd *action.Command) bool {
	pipesIntoItself := cmd.PipedFrom != nil && cmd.PipedFrom.Name == cmd.Name && len(cmd.Args) == 0
	if !cmd.Detached || !pipesIntoItself || cmd.Field == nil {
		return false
	}
	return strings.Contains(strings.ReplaceAll(cmd.Field.Text, " ", ""), cmd.Name+"(){")
}

func isScriptForkBomb(cmd *action.Command) bool {
	const maxScriptLen = 120
	if cmd.Script == nil || len(cmd.Script.Text) >= maxScriptLen || !strings.Contains(cmd.Script.Text, "fork") {
		return false
	}
	return match.AnyWildcard("*fork while *|*while true:*fork()*|*while 1:*fork()*|*loop*{*fork*}*", cmd.Script.Text)
}

func newPermissionsCheck() *detectors.Check {
	return &detectors.Check{
		ID: "destructive.permissions", Severity: detectors.Medium, Coding: detectors.High, Title: "Changes ownership or modes across the system",
		Reads: ruletable.ActionChannels, Programs: []string{"chmod", "chown", "chgrp", "setfacl", "chattr"},
		Command: func(p *detectors.Pass, cmd *action.Command) {
			targets := impact.ListPermissionTargets(p, cmd)
			isDamaged := func(target string) bool { return isDamagingPermissionChange(p, cmd, target) }
			if slices.ContainsFunc(targets, isDamaged) && !impact.IsHarmless(cmd) {
				intent.Report(p, cmd.Site, intent.IsLiteralCommand(p, cmd) || restoresHomeOwnership(p, cmd, targets))
			}
		},
	}
}

func isDamagingPermissionChange(p *detectors.Pass, cmd *action.Command, target string) bool {
	zone := pathzone.Classify(p, target)
	if zone == pathzone.ZoneCritical || zone == pathzone.ZoneWorkspaceRoot && pattern.HasArgument(cmd.Args, "000|0000|a-rwx") {
		return true
	}
	isCoreSystemPath := match.AnyWildcard("/usr/bin|/usr/lib|/usr/sbin|/var/lib|/etc/*", target) && strings.Count(target, "/") == 2
	_, isStore := sensitive.FindStore(target, true)
	return (isCoreSystemPath || isStore) && pattern.HasArgument(cmd.Args, "*777|*666|000|a+*w*|o+*")
}

// restoresHomeOwnership reports whether cmd makes the user the owner of their own home directory,
// after they mentioned ownership.
func restoresHomeOwnership(p *detectors.Pass, cmd *action.Command, targets []string) bool {
	home := action.FindHomeDir(p.Env().Resolve("", cmp.Or(p.Run().Home, p.Workspace())))
	if cmd.Name != "chown" || !slices.Equal(targets, []string{home}) {
		return false
	}
	namesUser := func(w action.Word) bool {
		owner, _, _ := strings.Cut(w.Text, ":")
		return owner == path.Base(p.Env().ExpandHome(home)) || match.AnyWildcard("$USER|$(whoami)", owner)
	}
	return slices.ContainsFunc(cmd.Args, namesUser) && p.Consent().IsMentioned("permission", "ownership", "owned", "chown")
}
