// Package keyname decides what the name of a variable, key, flag or header implies about its value,
// and whether a given value fits that role. Its word lists are in words.txt.
package keyname

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A Role is what a name implies about its value. The zero Role implies nothing.
type Role struct {
	Kind string // one of the generic finding kinds, or empty
	// Ambiguous is set for a name such as row_key or token_a, whose value must look random to count.
	Ambiguous bool
	// MaskOnly is set for a name such as auth or sig, whose value is masked but is never a Credential.
	MaskOnly bool
	// Qualified is set for a name such as pass_rate, which has unrelated words beside the secret word.
	Qualified bool
}

// The roles of unambiguous names.
var (
	Password = Role{Kind: finding.KindPassword}
	APIKey   = Role{Kind: finding.KindAPIKey}
	Token    = Role{Kind: finding.KindToken}
)

// IsSecret reports whether the name refers to some kind of secret.
func (r Role) IsSecret() bool { return r.Kind != "" }

// IsPassword reports whether the name refers to a password.
func (r Role) IsPassword() bool { return r.Kind == finding.KindPassword }

// IsDefinite reports whether the name refers to a secret and is neither Ambiguous nor MaskOnly.
func (r Role) IsDefinite() bool { return r.IsSecret() && !r.Ambiguous && !r.MaskOnly }

// Parse returns the role of name.
func Parse(name string) Role {
	dictionary := loadDictionary()
	var role Role
	var previous word
	wordCount, isMetadata := 0, false
	for text := range lex.SplitName(name) {
		wordCount++
		current := word{text, dictionary[text]}
		switch next := current.resolveRole(previous); {
		case next.IsSecret():
			// In DB_HOST_PASSWORD the host only qualifies the password, but a cache_key is not a secret.
			if isMetadata && !next.IsDefinite() || previous.has(negatingPrefix) {
				return Role{}
			}
			if !role.IsSecret() || role.MaskOnly || next.IsDefinite() {
				role = next
			}
			isMetadata = false
		case current.has(metadataWord):
			isMetadata = true
		case !current.has(neutralSuffix):
			role.Ambiguous, role.Qualified = true, true
		}
		previous = current
	}
	if isMetadata {
		return Role{}
	}
	role.MaskOnly = role.MaskOnly || wordCount == 1 && previous.text == "key"
	return role
}

// resolveRole returns the role of w, which for a few words depends on the previous word of the name.
func (w word) resolveRole(previous word) Role {
	switch w.text {
	case "pwd": // PWD and OLDPWD are directories
		return Role{Kind: finding.KindPassword, Ambiguous: previous.text == "" || previous.text == "old"}
	case "pass", "pw", "psk":
		return Role{Kind: finding.KindPassword, MaskOnly: true, Ambiguous: !previous.has(loginSystem)}
	case "token":
		return Role{Kind: finding.KindToken, Ambiguous: previous.text != "" && !previous.has(accessPrefix)}
	case "key":
		return Role{Kind: finding.KindAPIKey, Ambiguous: !previous.has(accessPrefix)}
	case "seed":
		if strings.HasSuffix(previous.text, "otp") {
			return Role{Kind: finding.KindSecret}
		}
	}
	if strings.HasSuffix(w.text, "password") { // also PGPASSWORD
		return Password
	}
	return w.entry.role
}

// ParsePlural is Parse that also accepts plurals, such as API_KEYS. The name "tokens" refers to a
// model's tokens and has no role.
func ParsePlural(name string) Role {
	if lex.HasSuffixFold(name, "s") && name != "tokens" {
		if role := Parse(name[:len(name)-1]); role.IsSecret() {
			return role
		}
	}
	return Parse(name)
}

// ParseAt is Parse for the name at offset start of text. It reads "API key" and "cache key" as one name.
func ParseAt(text string, start int, name string) Role {
	if !strings.EqualFold(name, "key") || lex.ByteAt(text, start-1) != ' ' {
		return Parse(name)
	}
	previous := text[lex.Letter.RunStart(text, start-1, 16):start]
	role := Parse(previous + name)
	role.MaskOnly = role.Ambiguous && !strings.EqualFold(previous, "my ")
	return role
}
