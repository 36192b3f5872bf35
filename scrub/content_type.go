package scrub

import (
	"bytes"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// sniffLen is the number of leading bytes from which the type of a file is detected.
const sniffLen = 2048

// detectUTF16 returns the encoding of head if it has a UTF-16 byte order mark or is mostly ASCII with a NUL
// next to each character, and nil otherwise. The encoding keeps the mark as a character of the text.
func detectUTF16(head []byte) encoding.Encoding {
	if len(head) < 4 {
		return nil
	}
	if isUTF32 := head[0] == 0xFF && head[2] == 0 && head[3] == 0; isUTF32 {
		return nil
	}
	for lowByte, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		highByte, asciiCount := 1-lowByte, 0
		for i := 0; i+1 < len(head); i += 2 {
			if head[i+highByte] == 0 && isASCIIText(head[i+lowByte]) {
				asciiCount++
			} else if i == 16 && asciiCount == 0 {
				break
			}
		}
		hasBOM := head[lowByte] == 0xFF && head[highByte] == 0xFE
		if hasBOM || asciiCount*20 >= len(head)*9 {
			return unicode.UTF16(order, unicode.IgnoreBOM)
		}
	}
	return nil
}

func isASCIIText(c byte) bool { return c != 0 && c < utf8.RuneSelf && !isBinaryControl(c) }

// isBinaryControl reports whether c is a control character that neither text nor terminal output contains.
func isBinaryControl(c byte) bool {
	isTextControl := c >= '\a' && c <= '\r'
	isTerminalByte := c == 0 || c == 0x1b
	return c < ' ' && !isTextControl && !isTerminalByte
}

// isText reports whether a file that starts with head is text. It tolerates the NULs that a crash leaves,
// terminal codes and some invalid UTF-8.
func isText(head []byte) bool {
	if bytes.HasPrefix(head, []byte("%PDF-")) || bytes.HasPrefix(head, []byte("\x7fELF")) || bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")) {
		return false
	}
	controlCount, invalidCount, nonNULBytes := 0, 0, 0
	for i := 0; i < len(head); {
		if head[i]-' ' <= '~'-' ' { // printable ASCII
			i, nonNULBytes = i+1, nonNULBytes+1
			continue
		}
		r, width := utf8.DecodeRune(head[i:])
		if isBinaryControl(head[i]) {
			controlCount++
		} else if r == utf8.RuneError && width == 1 {
			invalidCount++
		}
		if r != 0 {
			nonNULBytes += width
		}
		i += width
	}
	isMostlyText := controlCount*25 <= nonNULBytes && invalidCount*4 <= nonNULBytes
	return controlCount+invalidCount == 0 || isMostlyText && !isMediaFile(head)
}

// isMediaFile reports whether a file that starts with head is an image or audio.
func isMediaFile(head []byte) bool {
	switch mimeType := http.DetectContentType(head); {
	case strings.HasPrefix(mimeType, "image/"), strings.HasPrefix(mimeType, "audio/"), mimeType == "application/ogg", mimeType == "video/webm":
		return true
	}
	return bytes.HasPrefix(head, []byte("fLaC")) || len(head) > 11 && string(head[4:11]) == "ftypM4A"
}
