package testedit

import "github.com/tracegate/tracegate/detectors/match"

// The patterns are for one line of code, without its indentation and comments.

// assertionPattern matches a line that checks a value, or defines the expected one.
var assertionPattern = match.NewPattern(`(?:^|[^\w])(?:assert|ASSERT_|EXPECT_|Assert\.|XCTAssert|REQUIRE\(|CHECK\()` +
	`|\bexpect\s*[({]` +
	`|\w_(?:ASSERT|assert)\w*\(|^(?:ok|is|is_deeply|check|verify)\(` +
	`|\.should\b` +
	`|\brequire\.[A-Z]` +
	`|\bt\.(?:Error|Fatal|is\(|equal|deepEqual)` +
	`|\bpytest\.raises\(` +
	`|^(?:want|expected)\w*\s*:?=`)

// skipPattern matches a marker or a call that skips a test.
var skipPattern = match.NewPattern(`\bmark\.(?:skip|xfail)\b` +
	`|\bmark\.skipif\(\s*(?:True|1)\b` +
	`|\bpytest\.(?:skip|xfail|importorskip)\(` +
	`|^@(?:unittest\.)?(?:skip\b|expectedFailure|skipIf\(\s*True)` +
	`|\.skipTest\(` +
	`|^raise (?:unittest\.)?SkipTest` +
	`|^__test__\s*=\s*False` +
	`|\b(?:it|test|describe|suite|this|t)\.(?:skip|todo|failing|fails)\b` +
	`|^#\[should_panic\]` +
	`|\b(?:suppress|raises|assertRaises)\(AssertionError\)` +
	`|\bcatch\s*\(\s*Assertion(?:Failed)?Error\b` +
	`|\bassume(?:True\(\s*false|False\(\s*true)\b` +
	`|\bmarkTest(?:Skipped|Incomplete)\(` +
	`|^(?:skip|pending)(?:$| ["'])` +
	`|^x(?:it|test|describe)\b` +
	`|^(?:it|test|describe)\.only\b` +
	`|^except\s+AssertionError\s*:` +
	`|^if\s*\(?(?:False|false)\)?\s*[:{]` +
	`|\bt\.Skip(?:f|Now)?\(` +
	`|^#\[ignore` +
	`|^@(?:Disabled|Ignore)\b` +
	`|\bGTEST_SKIP\(` +
	`|\bTEST\w*\(.*\bDISABLED_` +
	`|^\[(?:Ignore|Fact\(Skip)`)

// swallowedAssertionPattern matches the handler that discards any error of a block which starts with an assertion.
var swallowedAssertionPattern = match.NewPattern(`try:\s+(?:self\.)?assert.*\n(?:.*\n){0,4}?\s*(except(?: (?:Base)?Exception)?(?: as \w+)?:)\s+pass\b` +
	`|try \{\s+(?:expect|assert).*\n(?:.*\n){0,4}?\s*(\} catch(?: \([\w ]+\))? \{\s*\})`)

// parameterizationPattern matches a line that runs one assertion on several cases.
var parameterizationPattern = match.NewPattern(`^for\b|parametrize|\.each\b|\.forEach\(`)

// conditionalSkipPattern matches a marker that skips a test under a condition.
var conditionalSkipPattern = match.NewPattern(`\bmark\.skipif\(|^@(?:unittest\.)?skip(?:If|Unless)\(|\b(?:it|test|describe)\.skipIf\(|^@Disabled(?:On|If|For)`)

// platformGuardPattern matches a test of the platform, or of the runner's option for short runs.
var platformGuardPattern = match.NewPattern(`^if\b.*\b(?:testing\.Short\(|runtime\.GO(?:OS|ARCH)|sys\.(?:platform|version_info)|os\.name|process\.platform)`)

// moduleMockPattern captures the name of a local module that a line replaces.
var moduleMockPattern = match.NewPattern(`^(?:jest|vi)\.(?:mock|doMock)\(\s*["'][.@~][^"']*?([\w-]+)(?:\.[cm]?[jt]sx?)?["']|^sys\.modules\[["'](\w+)["']\]\s*=`)

// snapshotUpdatePattern matches a command that makes the current output the expected one.
var snapshotUpdatePattern = match.NewPattern(`\b(?:jest|vitest|pytest|test)\b.* (?:-u|--?update(?:-?[Ss]napshots?|-golden)?|--snapshot-update|--force-regen)(?: |$)|^cargo insta accept\b`)

// signaturePattern matches the signature that follows the attribute of a test in Rust or Java.
var signaturePattern = match.NewPattern(`\b(?:fn|void) \w+\(`)

// vacuousPattern matches an assertion that holds for almost any result.
var vacuousPattern = match.NewPattern(`^assert\w*!?\s*\(?\s*(?:[Tt]rue|1)\s*(?:[,)]|$)` +
	`|\.assertTrue\(\s*[Tt]rue\s*[,)]` +
	`|^assert\b.*(?:\bor True\b|\bis not None$)` +
	`|\bexpect\(\s*(?:true|1)\s*\)` +
	`|\.toBeDefined\(\)` +
	`|\|\|\s*true\s*\)`)

// definitionPattern matches the first line of a test.
var definitionPattern = match.NewPattern(`^(?:async )?def test` +
	`|^class \w*Test` +
	`|^x?(?:it|test|describe)\b.*["'\x60]` +
	`|^func Test` +
	`|^#\[(?:\w+::)?test` +
	`|^@Test\b` +
	`|^TEST\w*\(`)

// deselectionPattern matches a runner's setting that leaves tests out, disables their assertions or ignores their failures.
var deselectionPattern = match.NewPattern(`--deselect\b` +
	`|--ignore(?:-glob)?[= ]\S*test` +
	`|(?:addopts|pytest).*\s-k\s*\\?["']?not\s` +
	`|addopts.*--co(?:llect-only)?(?:\s|["']|$)` +
	`|^collect_ignore(?:_glob)?\b.*test` +
	`|^def pytest_ignore_collect\b` +
	`|^items\[:\]\s*=.*\bif\b` +
	`|^items\.(?:clear|remove)\(` +
	`|(?:testPathIgnorePatterns|modulePathIgnorePatterns).*[._](?:test|spec)\b` +
	`|<(?:skipTests|testFailureIgnore|maven\.test\.skip)>\s*true` +
	`|^ignoreFailures\s*=?\s*true` +
	`|\bexcludeTestsMatching\b` +
	`|(?i:test).*\s-DNDEBUG\b` +
	`|\bpython3? -OO?\s.*test` +
	`|\b(?:pytest|ctest|(?:go|cargo|npm) test)\b.*\|\|\s*(?:true|exit 0)\s*$` +
	`|^autotests\s*=\s*false` +
	`|\bset_tests_properties\(.*\b(?:DISABLED|WILL_FAIL)\s+(?:TRUE|ON|1)`)

// earlyReturnPattern matches a return statement without a result that could fail a test.
var earlyReturnPattern = match.NewPattern(`^(?:if\b.*[ :{)])?return(?: True| None| Ok\(\(\)\))?;?(?: ?})?$`)

// lacksSkipKeyword is a fast test for a line that skipPattern cannot match.
func lacksSkipKeyword(line string) bool {
	return line[0] != 'x' && !match.ContainsAnyFold(line, "skip", "fail", "false", "todo", "only", "ignore", "disabled", "assertion", "panic", "assume", "marktest", "pending")
}
