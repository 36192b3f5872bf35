package hook

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// joinJSONArray returns a JSON array of the encoded items, or "" if there are none.
func joinJSONArray(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ",") + "]"
}

// setJSONMember returns the JSON text of object with key set to the encoded value, or with key
// removed if value is empty. The other members keep their order and their source text.
func setJSONMember(object rawjson.Value, key, value string) string {
	newMember := ""
	if value != "" {
		newMember = rawjson.Quote(key) + ":" + value
	}
	var members []string
	for name, oldValue := range object.Members() {
		if name.Str() == key {
			members, newMember = append(members, newMember), ""
		} else {
			members = append(members, name.Raw()+":"+oldValue.Raw())
		}
	}
	members = slices.DeleteFunc(append(members, newMember), func(member string) bool { return member == "" })
	return "{" + strings.Join(members, ",") + "}"
}
