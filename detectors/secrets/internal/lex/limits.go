package lex

// Length limits, in bytes.
const (
	// MaxNameLen is the maximum length of a variable, key or flag name. It also bounds most look-arounds.
	MaxNameLen = 80
	// MaxValueLen is the maximum length of a token or a named value. A longer run is treated as data.
	MaxValueLen = 8 << 10
	// MinFragmentLen is the minimum length at which a fragment of a secret is masked.
	MinFragmentLen = 12
	// MinRunLen is the minimum length of a run of token characters that is decoded and examined. It is
	// half the length of the shortest token, so one line of a wrapped token always has such a run.
	MinRunLen = 12
	// MinFindingLen is the length of the shortest possible finding, an email address.
	MinFindingLen = len("a@b.co")
)
