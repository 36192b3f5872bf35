package hub

import (
	"bufio"
	"encoding/base64"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
)

type commitHeader struct {
	Summary     string `json:"summary"`
	Description string `json:"description"`
	Parent      string `json:"parentCommit,omitzero"`
}

type commitResponse struct {
	Commit         string `json:"commitOid"`
	PullRequestURL string `json:"pullRequestUrl"`
}

// A commitLine is one line of a commit request's NDJSON body. The content of inlineFile is streamed
// between prefix and suffix, so that the body is never in memory as a whole.
type commitLine struct {
	prefix, suffix string
	inlineFile     *Upload
}

func buildCommitLines(header commitHeader, planned []plannedUpload) ([]commitLine, error) {
	value, err := json.Marshal(header)
	lines := []commitLine{{prefix: `{"key":"header","value":` + string(value), suffix: "}\n"}}
	for _, file := range planned {
		path, pathErr := json.Marshal(file.Path)
		pointer, pointerErr := json.Marshal(lfsPointer{file.SHA256, file.Size})
		err = errors.Join(err, pathErr, pointerErr)
		line := commitLine{`{"key":"file","value":{"path":` + string(path) + `,"encoding":"base64","content":"`, "\"}}\n", &file.Upload}
		if file.isLFS {
			line = commitLine{prefix: `{"key":"lfsFile","value":{"path":` + string(path) + `,"algo":"sha256",` + string(pointer[1:]), suffix: "}\n"}
		}
		lines = append(lines, line)
	}
	return lines, err
}

// newCommitRequest returns a request that streams lines, with the exact Content-Length.
func newCommitRequest(url string, lines []commitLine) apiRequest {
	r := apiRequest{operation: "committing", method: http.MethodPost, url: url, header: http.Header{"Content-Type": {"application/x-ndjson"}}}
	for _, line := range lines {
		r.contentLength += int64(len(line.prefix) + len(line.suffix))
		if line.inlineFile != nil {
			r.contentLength += int64(base64.StdEncoding.EncodedLen(int(line.inlineFile.Size)))
		}
	}
	r.openBody = func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() { writer.CloseWithError(writeCommitLines(bufio.NewWriterSize(writer, 64<<10), lines)) }()
		return reader, nil
	}
	return r
}

// writeCommitLines writes lines to w and flushes it. Only Flush is checked for write errors,
// because a bufio.Writer retains the first.
func writeCommitLines(w *bufio.Writer, lines []commitLine) error {
	for _, line := range lines {
		_, _ = w.WriteString(line.prefix)
		if line.inlineFile != nil {
			if err := writeBase64(w, line.inlineFile); err != nil {
				return err
			}
		}
		_, _ = w.WriteString(line.suffix)
	}
	return w.Flush()
}

func writeBase64(w io.Writer, upload *Upload) error {
	content, err := upload.openSection(0, upload.Size)
	if err != nil {
		return err
	}
	defer content.Close()
	encoder := base64.NewEncoder(base64.StdEncoding, w)
	_, err = io.CopyN(encoder, content, upload.Size)
	return errors.Join(err, encoder.Close())
}
