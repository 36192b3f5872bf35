package main

import (
	"fmt"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/completion"
)

type completionCommand struct {
	Shell string   `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	Words []string `arg:"" optional:"" passthrough:"" hidden:"" help:"Passed by the script: -- and the words typed so far."`
}

func (*completionCommand) Help() string {
	return `Examples:

	echo 'source <(tracegate completion bash)' >> ~/.bashrc
	echo 'source <(tracegate completion zsh)' >> ~/.zshrc
	tracegate completion fish > ~/.config/fish/completions/tracegate.fish`
}

func (c *completionCommand) Run(app *cli.App) error {
	if len(c.Words) < 2 {
		_, err := fmt.Fprint(app.Stdout, completion.Scripts[c.Shell])
		return err
	}
	root, err := loadFullGrammar()
	if err != nil {
		return err
	}
	for _, candidate := range completion.Complete(root, c.Shell, c.Words[1:]) {
		fmt.Fprintln(app.Stdout, candidate)
	}
	return nil
}
