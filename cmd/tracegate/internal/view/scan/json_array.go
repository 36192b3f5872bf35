package scanview

import (
	"io"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// An arrayWriter streams a JSON array, one item on each line. The document's prefix is written with
// the first item.
type arrayWriter struct{ itemCount int }

// writeItem appends item to the array, after prefix if it is the first.
func (a *arrayWriter) writeItem[T any](w io.Writer, prefix string, item T) error {
	separator := ",\n"
	if a.itemCount == 0 {
		separator = prefix + "\n"
	}
	a.itemCount++
	if _, err := io.WriteString(w, separator); err != nil {
		return err
	}
	return render.WriteJSONValue(w, item)
}

// finish ends the array, and then the enclosing object with the members of rest, followed by
// suffix.
func (a *arrayWriter) finish[T any](w io.Writer, prefix string, rest T, suffix string) error {
	var members strings.Builder
	if err := render.WriteJSONValue(&members, rest); err != nil {
		return err
	}
	if a.itemCount > 0 {
		prefix = ""
	}
	_, err := io.WriteString(w, prefix+"\n],\n"+strings.TrimPrefix(members.String(), "{")+suffix+"\n")
	return err
}
