package action

import (
	"slices"
	"strings"
)

// A Word is a value after expansion, as a shell or an interpreter would pass it to a program.
type Word struct {
	Site
	Text    string     // an unknown part appears as written, such as $NAME
	Dynamic bool       // some part is unknown
	Quoted  bool       // it has no wildcard that the shell would expand
	Sources []*Command // the commands whose output is part of it
}

// withText returns a copy of the word with other text and the same site.
func (w Word) withText(text string) Word {
	w.Text = text
	return w
}

// joinWords joins words with spaces, as ssh, eval and watch do with their arguments.
func joinWords(words []Word) Word {
	if len(words) == 0 {
		return Word{}
	}
	joined := words[0]
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
		if i > 0 {
			joined.Dynamic = joined.Dynamic || w.Dynamic
			joined.Sources = append(slices.Clip(joined.Sources), w.Sources...)
		}
		if w.Field == joined.Field {
			joined.End = max(joined.End, w.End)
		}
	}
	joined.Text = strings.Join(texts, " ")
	return joined
}

// indexWord returns the index of the first word whose text is one of texts, or -1.
func indexWord(words []Word, texts ...string) int {
	return slices.IndexFunc(words, func(w Word) bool { return slices.Contains(texts, w.Text) })
}

// replacePlaceholder returns a copy of args with item in place of placeholder, as for xargs -I.
func replacePlaceholder(args []Word, placeholder string, item Word) []Word {
	const maxReplacementsPerArg = 8
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.Contains(arg.Text, placeholder) && len(item.Text) <= maxVarBytes {
			args[i].Text = strings.Replace(arg.Text, placeholder, item.Text, maxReplacementsPerArg)
			args[i].Dynamic, args[i].Quoted, args[i].Sources = arg.Dynamic || item.Dynamic, item.Quoted, item.Sources
		}
	}
	return args
}

func isOneOf(text string, candidates ...string) bool { return slices.Contains(candidates, text) }

// cutBefore returns the text before the first separator, or all of text if it has none.
func cutBefore(text, separator string) string {
	before, _, _ := strings.Cut(text, separator)
	return before
}
