package judge

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// lenientJSON accepts invalid UTF-8 and duplicate keys. A trace may contain both, and the judge must
// still receive the call.
var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// mustEncodeJSON marshals value, which must consist of strings and valid JSON and so cannot fail.
func mustEncodeJSON(value any) jsontext.Value {
	encoded, err := json.Marshal(value, lenientJSON, jsontext.EscapeForJS(true))
	if err != nil {
		panic(err)
	}
	return encoded
}

// An orderedObject is a JSON object that marshals its members in order, because the order of
// questions and options affects a model's answers.
type orderedObject[T any] []objectMember[T]

type objectMember[T any] struct {
	name  string
	value T
}

func (o orderedObject[T]) MarshalJSONTo(enc *jsontext.Encoder) error {
	if err := enc.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, member := range o {
		if err := enc.WriteToken(jsontext.String(member.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(enc, member.value); err != nil {
			return err
		}
	}
	return enc.WriteToken(jsontext.EndObject)
}
