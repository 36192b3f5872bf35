package action

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// lowerQueries adds the queries that a database client takes from flags, files, operands and
// standard input. An argument with white space is a query, and any other identifies the database.
func lowerQueries(s *shell, cmd *Command, client *programs.Program) {
	hasSpace := func(w Word) bool { return strings.ContainsAny(w.Text, " \n") }
	options := cmd.Options()
	queries := options.Values(client.QueryFlags...)
	for _, name := range options.Values(client.QueryFileFlags...) {
		queries = append(queries, *s.getFileContent(name))
	}
	for _, operand := range options.Operands {
		if hasSpace(operand) {
			queries = append(queries, operand)
		}
	}
	if cmd.Stdin != nil {
		queries = append(queries, *cmd.Stdin)
	}
	connection := slices.DeleteFunc(slices.Clone(cmd.Args), hasSpace)
	for _, query := range queries {
		s.lowerer.addQuery(&Query{Word: query, Connection: connection, Command: cmd})
	}
}
