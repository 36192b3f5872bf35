package rules

import (
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// buildCommandRules returns the rules for programs that take a secret as an operand, after a
// one-letter flag or on stdin.
func buildCommandRules() (rules []search.Rule) {
	add := func(handler search.Handler, keywords ...string) {
		rules = append(rules, search.NewRules(handler, keywords...)...)
	}
	for row := range readRows("password_flags") {
		add(newFlagHandler(row[1], row[2:]), row[0])
	}
	add(matchPasswordAfterUser, " -p ")
	for row := range readRows("command_operands") {
		add(newOperandHandler(mustParse(strconv.Atoi(row[0])), keyname.Role{Kind: row[1]}), row[2:]...)
	}
	add(matchHtpasswd, "htpasswd -")
	add(matchOpenSSLPassword, " pass:")
	add(matchRedisAuth, "AUTH ")
	add(matchWandbLogin, "wandb login ")
	add(matchPipedPassword, readKeywords("stdin_password_commands")...)
	add(matchHereString, " <<< ")
	add(matchLoginCall, readKeywords("login_calls")...)
	add(matchSQLPassword, "identified by ", "_password by ") // the second follows a plugin name
	return rules
}

// newFlagHandler returns a handler for the first of flags in a command. Within the flag's argument, the
// password follows separator.
func newFlagHandler(separator string, flags []string) search.Handler {
	const maxCommandLen = 300
	return func(s *search.State, program match.Span) {
		command := lex.Truncate(s.Text, program.End+maxCommandLen)[program.Start:]
		for i := 1; i < len(command); i++ {
			if !(lex.Blank | lex.Newline | lex.Symbol).Has(command[i]) {
				continue
			}
			if endsCommand(command[i-1], command[i]) {
				return
			}
			if command[i] != ' ' || lex.ByteAt(command, i+1) != '-' {
				continue
			}
			for _, flag := range flags {
				if strings.HasPrefix(command[i:], flag) {
					matchPasswordArgument(s, program.Start+i+len(flag), separator, strings.TrimSpace(flag))
					return
				}
			}
		}
	}
}

// endsCommand reports whether byte c, after previous, ends a simple shell command.
func endsCommand(previous, c byte) bool {
	switch c {
	case '\n':
		return previous != '\\'
	case '&':
		return previous == ' '
	}
	return c == '|' || c == ';'
}

// matchPasswordArgument matches the command argument at offset i. If separator is not empty, the
// argument is a user name, separator and the password.
func matchPasswordArgument(s *search.State, i int, separator, name string) {
	span, isQuoted := parsePassword(s.Text, i)
	user, password, ok := strings.Cut(span.Of(s.Text), separator)
	if !ok {
		return
	}
	isPort := len(password) < 12 && lex.Digit.MatchesAll(strings.ReplaceAll(password, ":", ""))
	if !isQuoted && (isPort || strings.HasPrefix(password, "-")) {
		return
	}
	if keyname.Password.Classify(password, keyname.InLiteral) != 0 {
		s.Add(span.Start+len(user)+len(separator), span.End, finding.KindPassword, keyname.ClassifyPassword(password), name)
	}
}

// matchPasswordAfterUser matches `-u USER -p PASSWORD`, which many programs accept. For MySQL clients
// the word after -p is a database.
func matchPasswordAfterUser(s *search.State, flag match.Span) {
	line := lex.LineBefore(s.Text, flag.Start, 2*lex.MaxNameLen)
	if lex.ContainsAny(line, " -u ", " -U ", " --user") && !lex.ContainsAny(line, "mysql", "mariadb") {
		matchLikelySecret(s, flag.End, keyname.Password, strings.TrimSpace(flag.Of(s.Text)))
	}
}

// newOperandHandler returns a handler for a command whose operand at operandIndex is a secret.
func newOperandHandler(operandIndex int, role keyname.Role) search.Handler {
	return func(s *search.State, command match.Span) {
		if starts, _ := parseArguments(s.Text, command.End-1); operandIndex < len(starts) {
			matchLikelySecret(s, starts[operandIndex], role, strings.TrimSpace(command.Of(s.Text)))
		}
	}
}

// parseArguments reads up to eight command arguments from the blank at offset i. It returns the offsets
// of the operands and the concatenated letters of the flags.
func parseArguments(text string, i int) (operandStarts []int, flagLetters string) {
	const maxArguments = 8
	for n := 0; n < maxArguments && lex.Blank.HasAt(text, i); n++ {
		i = lex.Blank.RunEnd(text, i)
		content, isQuoted := parseQuotedValue(text, i)
		end := lex.Unquoted.RunEndMax(text, i, lex.MaxNameLen)
		switch {
		case isQuoted:
			closingQuote := strings.TrimLeft(text[i:content.Start], stringPrefixes)
			end = content.End + len(closingQuote)
		case end == i || lex.IsOneOf(text[i], "|&;<>#[(") || strings.HasPrefix(text[i:], "2>"):
			return operandStarts, flagLetters
		}
		if text[i] == '-' {
			flagLetters += text[i+1 : end]
		} else {
			operandStarts = append(operandStarts, i)
		}
		if text[end-1] == ';' {
			break
		}
		i = end
	}
	return operandStarts, flagLetters
}

// matchHtpasswd matches `htpasswd -b FILE USER PASSWORD`. The flag -n replaces FILE, and -C takes a number.
func matchHtpasswd(s *search.State, keyword match.Span) {
	starts, flags := parseArguments(s.Text, keyword.End-len(" -"))
	operandIndex := 2 - strings.Count(flags, "n") + strings.Count(flags, "C")
	if strings.Contains(flags, "b") && operandIndex >= 0 && operandIndex < len(starts) {
		matchPasswordArgument(s, starts[operandIndex], "", "htpasswd")
	}
}

// matchOpenSSLPassword matches pass:PASSWORD after -pass, -passin, -passout or -password.
func matchOpenSSLPassword(s *search.State, keyword match.Span) {
	flag := s.Text[lex.URLSafe.RunStart(s.Text, keyword.Start, len("-password")):keyword.Start]
	if strings.HasPrefix(flag, "-pass") {
		matchPasswordArgument(s, keyword.End, "", flag)
	}
}

// matchRedisAuth matches `AUTH [USER] PASSWORD`, but not a sentence or a mail server's list of mechanisms.
func matchRedisAuth(s *search.State, keyword match.Span) {
	text := s.Text
	followsPrompt := strings.HasSuffix(text[:keyword.Start], "> ")
	if !followsPrompt && keyword.Of(text) != "AUTH " || !lex.StartsWord(text, keyword.Start) {
		return
	}
	followsRedisPrompt := followsPrompt && lex.ContainsAny(lex.Before(text, keyword.Start, 12), ":6379", "redis>")
	starts, _ := parseArguments(text, keyword.End-1)
	for n, start := range starts[:min(len(starts), 2)] {
		span, _ := parsePassword(text, start)
		value := span.Of(text)
		isLastAtPrompt := followsRedisPrompt && n == len(starts)-1
		if isLastAtPrompt || lex.Lower.MatchesAny(value) && keyname.IsPossiblePassword(value) {
			matchPasswordArgument(s, start, "", "AUTH")
		}
	}
}

func matchWandbLogin(s *search.State, keyword match.Span) {
	matchValue(s, keyword.End, keyname.Role{Kind: finding.KindAPIKey, Ambiguous: true}, keyname.InLiteral, "wandb login")
}

// matchPipedPassword matches `echo PASSWORD | program`, for a program that reads a password from stdin.
func matchPipedPassword(s *search.State, keyword match.Span) {
	const maxLookBehind = 200
	program, before := keyword.Of(s.Text), lex.Before(s.Text, keyword.Start, maxLookBehind)
	echoIndex := max(strings.LastIndex(before, "echo "), strings.LastIndex(before, "printf "))
	if echoIndex < 0 || program == "sudo -s" { // only -S reads stdin
		return
	}
	pipeline := before[echoIndex:]
	if strings.Count(pipeline, "|") != 1 || strings.Contains(pipeline, "\n") {
		return
	}
	separator := ""
	if program == "chpasswd" {
		separator = ":"
	}
	echoEnd := lex.Lower.RunEnd(s.Text, keyword.Start-len(pipeline))
	matchPasswordArgument(s, lex.SkipAny(s.Text, echoEnd, " ", "-n ", "-e ", "'%s' ", `"%s" `), separator, program)
}

// matchHereString matches `program <<< PASSWORD`, for a program that reads a password from stdin.
func matchHereString(s *search.State, operator match.Span) {
	if lex.ContainsAny(lex.LineBefore(s.Text, operator.Start, lex.MaxNameLen), "passw", "sudo -S") {
		matchLikelySecret(s, operator.End, keyname.Password, "<<<")
	}
}

// matchSQLPassword matches the string after IDENTIFIED BY.
func matchSQLPassword(s *search.State, keyword match.Span) {
	if _, isQuoted := parseQuotedValue(s.Text, keyword.End); isQuoted {
		matchValue(s, keyword.End, maskOnlyPassword, keyname.InLiteral, "IDENTIFIED BY")
	}
}
