package sign

import (
	"bytes"
	"encoding/base64"
	"encoding/json/v2"
	"net/url"
	"strconv"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// HeaderName is the HTTP header that contains the signature of a request's body.
const HeaderName = "X-Tracegate-Signature"

// HeaderValue encodes s as a URL query string.
func (s Signature) HeaderValue() string {
	return url.Values{
		"version": {strconv.Itoa(s.Version)}, "session": {s.Session}, "from": {s.From}, "to": {s.To},
		"time": {strconv.FormatInt(s.Time, 10)}, "nonce": {s.Nonce}, "mac": {s.MAC},
	}.Encode()
}

// ParseHeader decodes the result of [Signature.HeaderValue]. An invalid field is left zero, so
// verification fails.
func ParseHeader(value string) Signature {
	fields, _ := url.ParseQuery(value)
	s := Signature{
		Session: fields.Get("session"), From: fields.Get("from"), To: fields.Get("to"), Nonce: fields.Get("nonce"), MAC: fields.Get("mac"),
	}
	s.Version, _ = strconv.Atoi(fields.Get("version"))
	s.Time, _ = strconv.ParseInt(fields.Get("time"), 10, 64)
	return s
}

// An envelope is a signature and its body as one JSON object.
type envelope struct {
	Signature
	Encoding string `json:"encoding,omitzero"` // "base64" for a body that is not UTF-8
	Body     string `json:"body"`
}

// EncodeEnvelope returns s and body as one line of JSON.
func (s Signature) EncodeEnvelope(body string) ([]byte, error) {
	e := envelope{Signature: s, Body: body}
	if !utf8.ValidString(body) {
		e.Encoding, e.Body = "base64", base64.StdEncoding.EncodeToString([]byte(body))
	}
	return json.Marshal(e)
}

// DecodeEnvelope decodes the result of [Signature.EncodeEnvelope] without verifying it. Any other input, including an
// envelope with extra keys, gives a Signature that fails verification.
func DecodeEnvelope(payload []byte) (s Signature, body string) {
	payload = bytes.TrimPrefix(payload, []byte("\uFEFF"))
	var e envelope
	if json.Unmarshal(payload, &e, json.RejectUnknownMembers(true)) != nil {
		claimed, _ := rawjson.Parse(string(payload))
		return Signature{Version: int(claimed.Get("version").Count())}, ""
	}
	if e.Encoding == "" {
		return e.Signature, e.Body
	}
	decoded, err := base64.StdEncoding.DecodeString(e.Body)
	if err != nil || e.Encoding != "base64" {
		return Signature{}, ""
	}
	return e.Signature, string(decoded)
}
