package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// buildFileFormatRules returns the rules for formats that store a secret at a fixed position, without a name.
func buildFileFormatRules() []search.Rule {
	return slices.Concat(
		search.NewRules(matchPgpass, ":5432:"),
		search.NewRules(matchCookieJar, "\tTRUE\t", "\tFALSE\t"),
		search.NewRules(matchGoDataSourceName, "@tcp(", "@unix("),
		search.NewRules(matchOracleLogin, "sqlplus ", "oracle:thin:"),
		search.NewRules(matchOpenVPNKey, "Static key V1-----"),
		search.NewRules(matchJSONWebKey, `"kty`),
		search.NewRules(matchActionsMask, "::add-mask::"),
		search.NewRules(matchPasswordHash, readKeywords("password_hash_prefixes")...),
		search.NewRules(matchSeedPhrase, readKeywords("seed_phrase_names")...),
	)
}

// matchPgpass matches host:port:database:user:password.
func matchPgpass(s *search.State, port match.Span) {
	i := port.End
	for range 2 {
		i = lex.SkipAny(s.Text, lex.Dotted.RunEnd(s.Text, i), "*")
		if lex.ByteAt(s.Text, i) != ':' {
			return
		}
		i++
	}
	matchLikelySecret(s, i, keyname.Password, "pgpass")
}

// matchCookieJar matches a line of the cookie file of curl and wget. The expiry, name and value follow secureFlag.
func matchCookieJar(s *search.State, secureFlag match.Span) {
	expiryEnd := lex.Digit.RunEnd(s.Text, secureFlag.End)
	if expiryEnd == secureFlag.End || lex.ByteAt(s.Text, expiryEnd) != '\t' {
		return
	}
	if nameEnd := lex.Dotted.RunEnd(s.Text, expiryEnd+1); lex.ByteAt(s.Text, nameEnd) == '\t' {
		matchLikelySecret(s, nameEnd+1, opaqueTokenRole, "cookie")
	}
}

// matchGoDataSourceName matches user:password@tcp(host).
func matchGoDataSourceName(s *search.State, keyword match.Span) {
	start := lex.Unquoted.RunStart(s.Text, keyword.Start, lex.MaxNameLen)
	if colon := strings.IndexByte(s.Text[start:keyword.Start], ':'); colon > 0 && !strings.HasPrefix(s.Text[start+colon:], "://") {
		addLoginPassword(s, start+colon+1, keyword.Start)
	}
}

// matchOracleLogin matches user/password@service.
func matchOracleLogin(s *search.State, keyword match.Span) {
	slash := lex.Word.RunEnd(s.Text, lex.SkipAny(s.Text, keyword.End, "-s ", "-S ", "-L ", `"`, "'"))
	if lex.ByteAt(s.Text, slash) != '/' {
		return
	}
	start := slash + 1
	password, _, _ := strings.Cut(s.Text[start:lex.Unquoted.RunEndMax(s.Text, start, lex.MaxNameLen-1)], "@")
	addLoginPassword(s, start, start+len(password))
}

// addLoginPassword adds a finding for s.Text[start:end] if it is a plausible password.
func addLoginPassword(s *search.State, start, end int) {
	if keyname.Password.Classify(s.Text[start:end], keyname.InLiteral) != 0 {
		s.Add(start, end, finding.KindPassword, finding.Sensitive, "login")
	}
}

// matchActionsMask matches the value of the GitHub Actions command ::add-mask::.
func matchActionsMask(s *search.State, command match.Span) {
	matchLikelySecret(s, command.End, keyname.Password, "add-mask")
}

// matchPasswordHash matches user:$6$salt$hash in a shadow or htpasswd file, which allows offline guessing.
func matchPasswordHash(s *search.State, prefix match.Span) {
	const minHashLen = 22
	const hashChars = lex.Base64Std | lex.Dot | lex.Equals
	end := prefix.End
	for end-prefix.End < 2*lex.MaxNameLen && (hashChars.HasAt(s.Text, end) || lex.ByteAt(s.Text, end) == '$') {
		end++
	}
	if hash := s.Text[prefix.End:end]; lex.Word.HasAt(s.Text, prefix.Start-1) && len(hash) >= minHashLen && heuristic.LooksRandom(hash) {
		s.Add(prefix.Start+1, end, "PASSWORD_HASH", finding.Sensitive, "")
	}
}

// matchOpenVPNKey matches the hexadecimal lines after the header of an OpenVPN static key.
func matchOpenVPNKey(s *search.State, header match.Span) {
	const lineLen = 32
	skipSpace := func(i int) int { return lex.SkipAny(s.Text, i, " ", "\r", "\n", `\n`) }
	start := skipSpace(header.End)
	end := start
	for i := start; lex.Hex.RunEnd(s.Text, i) == i+lineLen; i = skipSpace(end) {
		end = i + lineLen
	}
	if heuristic.LooksRandom(s.Text[start:end]) {
		s.Add(start, end, finding.KindPrivateKey, finding.Sensitive, "")
	}
}

// IsPrivateJWKMember reports whether only a private or symmetric JSON Web Key has a member with this
// name (RFC 7518).
func IsPrivateJWKMember(name string) bool {
	switch name {
	case "d", "p", "q", "dp", "dq", "qi", "k":
		return true
	}
	return false
}

// matchJSONWebKey matches the private members of the object that has a "kty" member.
func matchJSONWebKey(s *search.State, keyword match.Span) {
	if keyword.Start < s.Consumed.WebKeys {
		return
	}
	start := max(keyword.Start-lex.MaxValueLen, s.Consumed.WebKeys)
	start += max(strings.LastIndexByte(s.Text[start:keyword.Start], '{'), 0)
	object, _, _ := strings.Cut(lex.Truncate(s.Text, keyword.End+lex.MaxValueLen)[start:], "}")
	s.Consumed.WebKeys = max(start+len(object), keyword.End)
	for i := range len(object) {
		if object[i] != '"' {
			continue
		}
		if nameEnd := lex.Lower.RunEnd(object, i+1); IsPrivateJWKMember(object[i+1 : nameEnd]) {
			if separator, valueStart := parseSeparator(s.Text, start+nameEnd); separator == separatorColon {
				matchLikelySecret(s, valueStart, keyname.APIKey, "JWK")
			}
		}
	}
}

// matchSeedPhrase matches a wallet's seed phrase: 12 to 24 words of 3 to 8 letters each (BIP 39).
func matchSeedPhrase(s *search.State, name match.Span) {
	const maxPhraseLen, minWords, maxWords = 256, 12, 24
	text := lex.Truncate(s.Text, name.End+maxPhraseLen)
	start := lex.SkipAny(text, name.End, " ", "is ", ":", "=", `"`, "'", "`", `\"`, "\n")
	end, wordCount, distinctWords := start, 0, map[string]bool{}
	for i := start; wordCount <= maxWords; i = end + 1 {
		word := text[i:lex.Lower.RunEnd(text, i)]
		if len(word) < 3 || len(word) > 8 || heuristic.IsStopWord(word) {
			break
		}
		end, wordCount, distinctWords[word] = i+len(word), wordCount+1, true
		if lex.ByteAt(text, end) != ' ' {
			break
		}
	}
	hasValidLen := wordCount >= minWords && wordCount <= maxWords && wordCount%3 == 0
	if hasValidLen && len(distinctWords) > wordCount/2 {
		s.Add(start, end, finding.KindSecret, finding.Sensitive, name.Of(text))
	}
}
