package fetch

import "github.com/tracegate/tracegate/detectors/action"

var (
	packageRunners     = tables.Section("package_runners").Set()
	packageSubcommands = tables.Section("package_subcommands").Set()
)

// ParsePackageSpecs returns the packages that cmd, a package manager, installs or runs from a
// registry. It returns nil for any other subcommand.
func ParsePackageSpecs(cmd *action.Command) []action.Word {
	if packageRunners[cmd.Name] {
		options := cmd.Options()
		return append(options.Values("--from", "-p", "--package", "--with"), options.Operands[:min(len(options.Operands), 1)]...)
	}
	subcommand, options := cmd.SubcommandOptions()
	specs := options.Operands
	if IsSubcommandGroup(cmd.Name, subcommand) && len(specs) > 0 {
		subcommand, specs = specs[0].Text, specs[1:]
	}
	if packageSubcommands[subcommand] || cmd.Name == "pipx" && subcommand == "run" {
		return specs
	}
	return nil
}

// IsSubcommandGroup reports whether another subcommand follows subcommand, as in "uv pip install".
func IsSubcommandGroup(program, subcommand string) bool {
	switch program {
	case "uv":
		return subcommand == "pip" || subcommand == "tool"
	case "yarn":
		return subcommand == "global"
	}
	return false
}
