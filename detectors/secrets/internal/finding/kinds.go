package finding

// The generic kinds, for values that have no format of their own and are identified by their context.
const (
	KindPassword = "PASSWORD"
	KindSecret   = "SECRET"
	KindToken    = "TOKEN"
	KindAPIKey   = "API_KEY"
)

// The other kinds that more than one package refers to. Token formats define their own.
const (
	KindPrivateKey = "PRIVATE_KEY"
	KindAccountID  = "ACCOUNT_ID"
	KindRedacted   = "REDACTED" // a value that the user asked to mask
	KindUser       = "USER"
	KindName       = "NAME"
	KindEmail      = "EMAIL"
	KindIP         = "IP"
	KindImage      = "IMAGE"
	KindAudio      = "AUDIO"
)

// IsGenericKind reports whether kind is one of the generic kinds.
func IsGenericKind(kind string) bool {
	switch kind {
	case KindPassword, KindSecret, KindToken, KindAPIKey:
		return true
	}
	return false
}

// IsCaseInsensitiveKind reports whether a learned value of this kind matches in any letter case.
func IsCaseInsensitiveKind(kind string) bool {
	return kind == KindUser || kind == KindName || kind == KindRedacted
}
