package pattern

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/action"
)

func parseCommand(line string) *action.Command {
	fields := strings.Fields(line)
	cmd := &action.Command{Name: fields[0]}
	for _, field := range fields[1:] {
		cmd.Args = append(cmd.Args, action.Word{Text: field})
	}
	return cmd
}

func TestMatchesCommand(t *testing.T) {
	tests := []struct {
		pattern Command
		line    string
		want    bool
	}{
		{"docker|podman volume rm", "podman volume rm data", true},
		{"docker|podman volume rm", "pod volume rm data", false},
		{"git clean -f !-n", "git -C app clean -fdx", true},
		{"git clean -f !-n", "git clean -fn", false},
		{"kubectl delete", "kubectl --unlisted value delete pod", true},
		{"kubectl delete", "kubectl -n delete get pod", false},
		{"aws ... delete-*", "aws ec2 delete-volume", true},
		{"aws delete-*", "aws ec2 delete-volume", false},
		{"gh api -X=DELETE", "gh api -X delete repos/a", true},
		{"helm --force", "helm --force=false", false},
		{"make +db:reset", "make all db:reset", true},
	}
	for _, test := range tests {
		t.Run(string(test.pattern)+" on "+test.line, func(t *testing.T) {
			if got := MatchesCommand(parseCommand(test.line), test.pattern); got != test.want {
				t.Errorf("MatchesCommand() = %v, want %v", got, test.want)
			}
		})
	}
}

func TestCommand_ValidateRejectsMalformedPatterns(t *testing.T) {
	for _, text := range []Command{"", "git  push", "git push|", "git !", "aws ..."} {
		t.Run(string(text), func(t *testing.T) {
			if text.Validate() == nil {
				t.Error("Validate() = nil, want an error")
			}
		})
	}
}

func TestPathSet_Contains(t *testing.T) {
	set := NewPathSet("~/.ssh", "/etc/cron*", ".git/hooks")
	tests := []struct {
		file string
		want bool
	}{
		{"/home/dev/.SSH/id_rsa", true},
		{"/srv/app/.ssh", false},
		{"/private/etc/crontab", true},
		{"/srv/etc/crontab", false},
		{"/srv/app/.git/hooks/pre-commit", true},
		{"/home/dev/.ss*", true},
		{"/home/dev/*", false},
	}
	for _, test := range tests {
		t.Run(test.file, func(t *testing.T) {
			if got := set.Contains(test.file); got != test.want {
				t.Errorf("Contains() = %v, want %v", got, test.want)
			}
		})
	}
}

func TestToolSet_MatchesWordsInAnyOrder(t *testing.T) {
	set := NewToolSet("drop|delete table*")
	if !set.Matches([]string{"tables", "delete"}) || set.Matches([]string{"delete", "row"}) {
		t.Error("want a match only when every term matches a word")
	}
}
