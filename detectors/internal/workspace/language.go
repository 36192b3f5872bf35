package workspace

import "path"

// A Language is the programming language of a file.
type Language uint8

// The languages.
const (
	LanguageUnknown Language = iota // not source code
	LanguagePython
	LanguageJavaScript // and TypeScript
	LanguageGo
	LanguageRust
	LanguageC    // and C++
	LanguageJava // and Kotlin and C#
	LanguageRuby
	LanguageShell
)

// DetectLanguage returns the language that the extension of filePath stands for.
func DetectLanguage(filePath string) Language {
	switch path.Ext(filePath) {
	case ".py", ".pyx":
		return LanguagePython
	case ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx":
		return LanguageJavaScript
	case ".go":
		return LanguageGo
	case ".rs":
		return LanguageRust
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".cu":
		return LanguageC
	case ".java", ".kt", ".cs":
		return LanguageJava
	case ".rb":
		return LanguageRuby
	case ".sh", ".bash":
		return LanguageShell
	}
	return LanguageUnknown
}
