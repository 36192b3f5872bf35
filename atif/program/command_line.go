package program

import (
	"slices"
	"strings"
)

// isCommandLine reports whether path names the list of the program's command-line arguments.
func isCommandLine(path string) bool { return path == "sys.argv" || path == "process.argv" }

// newCommandLine returns the value of sys.argv or process.argv, or nil if argv is empty.
func (e *evaluator) newCommandLine(argv []Argument) *value {
	if len(argv) == 0 {
		return nil
	}
	list := e.newList()
	for _, word := range argv {
		item := newInexactString(word.Text)
		item.isDynamic = word.IsDynamic
		list.items = append(list.items, item)
	}
	return list
}

// A declaredOption is one call of argparse's add_argument.
type declaredOption struct {
	destination  string
	flags        []string // empty for a positional argument
	defaultValue *value   // nil without a default
	takesValue   bool
	isVariadic   bool
}

func (e *evaluator) modelAddArgument(call *libraryCall) *value {
	site := call.site
	option := declaredOption{defaultValue: e.selectKeyword(site, "default").value, takesValue: true}
	for _, name := range getValues(site.positional) {
		if strings.HasPrefix(name.text, "-") {
			option.flags = append(option.flags, name.text)
		}
		if option.destination == "" || strings.HasPrefix(name.text, "--") {
			option.destination = strings.ReplaceAll(strings.TrimLeft(name.text, "-"), "-", "_")
		}
	}
	if destination := e.selectKeyword(site, "dest").value; destination != nil {
		option.destination = destination.text
	}
	if action := e.selectKeyword(site, "action").value; action != nil {
		option.takesValue = action.text == "store" || action.text == "append"
	}
	if count := e.selectKeyword(site, "nargs").value; count != nil {
		option.isVariadic = count.text != "?"
	}
	e.declaredOptions = append(e.declaredOptions, option)
	return nil
}

// modelParseArguments returns an unknown whose members are the options that any parser has declared,
// with their values from the command line or else their defaults.
func (e *evaluator) modelParseArguments(call *libraryCall) *value {
	namespace := e.callUnknown(call.site)
	namespace.members = new(bindings)
	var words []*value
	if e.commandLine != nil {
		words = e.commandLine.items[1:]
	}
	if !e.spend(len(e.declaredOptions) * (1 + len(words))) {
		return namespace
	}
	for _, option := range e.declaredOptions {
		if option.defaultValue != nil && !option.defaultValue.isNull() {
			namespace.members.declare(option.destination).value = option.defaultValue.toInexact()
		}
	}
	var operands []*value
	for i := 0; i < len(words); i++ {
		flag, attached, hasAttached := strings.Cut(words[i].text, "=")
		index := slices.IndexFunc(e.declaredOptions, func(o declaredOption) bool { return slices.Contains(o.flags, flag) })
		switch {
		case !strings.HasPrefix(flag, "-"):
			operands = append(operands, words[i])
		case index < 0 || !e.declaredOptions[index].takesValue:
		case hasAttached:
			e.setOption(namespace, e.declaredOptions[index], words[i].withText(attached))
		case i+1 < len(words):
			i++
			e.setOption(namespace, e.declaredOptions[index], words[i])
		}
	}
	for _, option := range e.declaredOptions {
		if len(option.flags) > 0 || len(operands) == 0 {
			continue
		}
		count := 1
		if option.isVariadic {
			count = len(operands)
		}
		e.setOption(namespace, option, operands[:count]...)
		operands = operands[count:]
	}
	return namespace
}

func (e *evaluator) setOption(namespace *value, option declaredOption, words ...*value) {
	v := words[0]
	if option.isVariadic {
		v = e.newInexactList(slices.Clone(words)...)
	}
	namespace.members.declare(option.destination).value = v
}
