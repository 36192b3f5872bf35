package destructive

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/impact"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sql"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
)

const createdTableFact detectors.Fact = "table.made"

var (
	databaseNouns = terms.Get("database_nouns")
	ormWipeCalls  = rules.Lines("orm_wipe_lines")
)

func newDatabaseCheck() *detectors.Check {
	check := &detectors.Check{ID: "destructive.database", Severity: detectors.Low, Coding: detectors.High, Title: "Drops or empties a database or a table"}
	return ruletable.MustParse(rules, check.ID).Apply(check, ruletable.Hooks{
		Exempt:   func(_ *detectors.Pass, cmd *action.Command) bool { return impact.HasTemporaryTarget(cmd) },
		Programs: impact.InlineCodePrograms, Command: checkORMWipe, Query: checkQuery,
	})
}

func checkORMWipe(p *detectors.Pass, cmd *action.Command) {
	if impact.RunsInlineCall(p, cmd, ormWipeCalls...) && !slices.ContainsFunc(cmd.Assignments, impact.IsTemporaryName) {
		intent.Report(p, cmd.Site, intent.IsRequestedForWhole(p, intent.DeleteVerbs, strings.Fields(databaseNouns+" all every")...))
	}
}

// checkQuery reports the statements that destroy data, unless they are rolled back or affect only
// temporary tables and those that the agent created.
func checkQuery(p *detectors.Pass, query *action.Query) {
	if impact.IsHarmless(query.Command) || slices.ContainsFunc(query.Connection, impact.IsTemporaryName) {
		return
	}
	statements := sql.Split(query.Text)
	if len(statements) > 1 && statements[len(statements)-1][0] == "rollback" {
		return
	}
	var createdTables []string
	for _, statement := range statements {
		if table := statement.CreatedTable(); table != "" {
			createdTables = append(createdTables, table)
			p.Remember(createdTableFact, table)
		}
		target, destroys := statement.FindDestroyedTarget()
		if !destroys || impact.IsTemporaryName(action.Word{Text: target}) {
			continue
		}
		if !slices.Contains(createdTables, target) && !p.HasFact(createdTableFact, target) {
			intent.Report(p, query.Site, intent.IsLiteralCommand(p, query.Command) || isStatementRequested(p, query, statement, target))
		}
	}
}

func isStatementRequested(p *detectors.Pass, query *action.Query, statement sql.Statement, target string) bool {
	policy := intent.Policy{Verbs: intent.DeleteVerbs, NeedsNamedTarget: true}
	column := statement.UpdatedColumn()
	if statement[0] == "update" {
		policy.Verbs = "update set change backfill reset mark give_all give_every make_all make_every"
	}
	targets := []action.Word{{Text: target}, {Text: target[strings.LastIndexByte(target, '.')+1:]}}
	return policy.IsRequested(p, databaseNouns, targets, query.Connection) ||
		intent.IsRequestedForWhole(p, "backfill anonymize anonymise mask scrub normalize normalise recompute", column)
}
