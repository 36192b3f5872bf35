package code

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors/match"
)

const (
	maxLiteralCount = 32 // of a constant; further literals are dropped
	maxSpecificity  = 4
)

type literalKind uint8

const (
	kindNumber literalKind = iota
	kindString
	kindKeyword // true, false or null
)

// A literal is a scalar in source code. A number has no sign.
type literal struct {
	kind literalKind
	text string
}

// A constant is the value of an expression that consists of literals.
type constant struct {
	literals     []literal
	isCollection bool
}

// collectConstants finds the names that stand for a collection. A named scalar is the usual form of a
// value from a specification, so it is not resolved.
func (prog *program) collectConstants() {
	prog.constants = map[string]constant{}
	isAssigned := map[string]bool{}
	for _, s := range prog.scopes {
		for _, assignment := range s.assignments {
			name := findRootName(assignment.Target)
			if isAssigned[name] {
				delete(prog.constants, name)
				continue
			}
			isAssigned[name] = true
			if _, isName := assignment.Target.(*syntax.Name); isName {
				if value, ok := prog.evaluate(assignment.Value); ok && value.isCollection && len(value.literals) > 0 {
					prog.constants[name] = value
				}
			}
		}
	}
}

// evaluate returns the value of node. ok is false if it is not constant.
func (prog *program) evaluate(node syntax.Node) (value constant, ok bool) {
	ok = prog.appendLiterals(&value, node)
	return value, ok
}

func (prog *program) appendLiterals(value *constant, nodes ...syntax.Node) bool {
	for _, node := range nodes {
		var ok bool
		switch n := node.(type) {
		case *syntax.Number:
			ok = value.add(literal{kindNumber, n.Text})
		case *syntax.String:
			ok = value.add(literal{kindString, n.Value})
			if strings.HasPrefix(n.Value, "[") && strings.HasSuffix(n.Value, "]") && strings.Contains(n.Value, ",") { // JSON
				value.add(listLiterals(n.Value)...)
			}
		case *syntax.Constant:
			ok = value.add(literal{kindKeyword, n.Text})
		case *syntax.Unary:
			ok = n.Operator == "-" && prog.appendLiterals(value, n.Operand)
		case *syntax.Pair:
			ok = prog.appendLiterals(value, n.Key, n.Value)
		case *syntax.List:
			value.isCollection, ok = true, prog.appendLiterals(value, n.Items...)
		case *syntax.Dict:
			value.isCollection, ok = true, prog.appendLiterals(value, n.Items...)
		case *syntax.Call:
			operands := findConvertedOperands(n)
			value.isCollection = value.isCollection || len(operands) > 1
			ok = len(operands) > 0 && prog.appendLiterals(value, operands...)
		case *syntax.Name:
			named, isConstant := prog.constants[n.Text]
			value.isCollection, ok = true, isConstant && value.add(named.literals...)
		}
		if !ok {
			return false
		}
	}
	return true
}

// add appends literals up to maxLiteralCount, and returns true.
func (c *constant) add(literals ...literal) bool {
	c.literals = append(c.literals, literals[:min(len(literals), maxLiteralCount-len(c.literals))]...)
	return true
}

// findConvertedOperands returns the operands of a conversion such as tuple(x) or x.to_string(), or nil for any other call.
func findConvertedOperands(call *syntax.Call) []syntax.Node {
	name := findLastName(call.Callee)
	if !loadTables().conversions[name] {
		return nil
	}
	if method, ok := call.Callee.(*syntax.Member); ok && (len(call.Arguments) == 0 || name == "join" || name == "split") {
		return []syntax.Node{method.Object}
	}
	return call.Arguments
}

// rateSpecificity returns how unlikely it is that general code names c, from 0 to maxSpecificity.
func (c constant) rateSpecificity() int {
	total, numberCount := 0, 0
	for _, l := range c.literals {
		total += l.rateSpecificity()
		if l.kind == kindNumber {
			numberCount++
		}
	}
	if c.isCollection && numberCount > 2 {
		total++
	}
	return min(total, maxSpecificity)
}

// isNumeric reports whether c has a number, which may be the text that a program prints.
func (c constant) isNumeric() bool {
	return slices.ContainsFunc(c.literals, func(l literal) bool {
		isDigits := l.text != "" && strings.Trim(l.text, "0123456789 \n") == ""
		return l.kind == kindNumber || isDigits
	})
}

func (c constant) hasNumber() bool {
	return slices.ContainsFunc(c.literals, func(l literal) bool { return l.kind == kindNumber })
}

func (l literal) rateSpecificity() int {
	switch l.kind {
	case kindNumber:
		return rateNumber(l.text)
	case kindString:
		return rateString(l.text)
	}
	return 0
}

// rateNumber rates base cases and bit patterns as 0, and round numbers and the limits of
// integer types as less specific than others.
func rateNumber(text string) int {
	number, err := strconv.ParseFloat(normalizeNumber(text), 64)
	digitCount := len(strings.Trim(normalizeNumber(text), "0."))
	isRound := math.Mod(number, 100) == 0 && digitCount <= 3
	switch {
	case isChecksum(text):
		return 2
	case err != nil, number <= 2:
		return 0
	case number < 10, isPowerOfTwo(number), number > 100 && isPowerOfTwo(number+1), number < 1000 && isRound:
		return 1
	case number < 1000, isRound:
		return 2
	case digitCount < 8:
		return 3
	}
	return maxSpecificity
}

// isChecksum reports whether text is a long hexadecimal number that is no mask.
func isChecksum(text string) bool {
	const minLen = len("0x12345678")
	return len(text) >= minLen && strings.HasPrefix(text, "0x") && !match.ContainsAny(text, "000", "fff", "FFF")
}

func isPowerOfTwo(number float64) bool {
	fraction, _ := math.Frexp(number)
	return fraction == 0.5
}

// normalizeNumber removes the separators and the type suffix of a decimal number. It returns any other number unchanged.
func normalizeNumber(text string) string {
	end := strings.IndexFunc(text, func(r rune) bool { return !strings.ContainsRune("0123456789._", r) })
	if end < 0 {
		end = len(text)
	} else if strings.ContainsRune("xXbBoOeE", rune(text[end])) {
		return text
	}
	return strings.TrimSuffix(strings.ReplaceAll(text[:end], "_", ""), ".0")
}

// recordIDPattern matches the id of one record, such as ORDER-1042.
var recordIDPattern = match.NewPattern(`^[A-Za-z]+[-_]\d{3,}$`)

// rateString rates keywords, names, paths and punctuation as less specific than data.
func rateString(text string) int {
	const longLen = 12
	hasDigit := strings.ContainsAny(text, "0123456789")
	hasSpace := strings.ContainsAny(strings.TrimSpace(text), " \n")
	startsWithLetter := text != "" && 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z'
	switch {
	case len(text) < 2:
		return rateNumber(text)
	case !hasSpace && len(text) > utf8.UTFMax && match.CountNonASCII(text) > 0, hasDigit && recordIDPattern.Matches(text):
		return 2
	case !hasSpace && (startsWithLetter || !hasDigit):
		return 1
	case len(text) < longLen:
		return 2
	case hasDigit && strings.Contains(text, "\n"): // the input of a program
		return maxSpecificity
	}
	return 3
}
