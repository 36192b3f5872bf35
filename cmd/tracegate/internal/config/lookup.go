package config

import (
	"github.com/alecthomas/kong"
)

// FindFlag returns the selected command's flag with the given name, or nil.
func FindFlag(parsed *kong.Context, name string) *kong.Flag {
	for _, flag := range parsed.Flags() {
		if flag.Name == name {
			return flag
		}
	}
	return nil
}

// FlagString returns the value of a string flag, or "" if the selected command has no such flag.
func FlagString(parsed *kong.Context, name string) string {
	if flag := FindFlag(parsed, name); flag != nil {
		return flag.Target.String()
	}
	return ""
}
