package flags

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/corpus"
)

// Payload names the input and the recipient of sign and verify.
type Payload struct {
	File    string   `arg:"" optional:"" default:"-" help:"The payload (default: stdin)."`
	To      string   `placeholder:"NAME" help:"The recipient."`
	Session string   `placeholder:"ID" help:"The run that the agents belong to."`
	MaxSize ByteSize `group:"Limits" default:"128MiB" placeholder:"SIZE" help:"Maximum payload size (default: 128MiB)."`
}

// Read returns the payload. It fails if --to is missing or the payload exceeds --max-size.
func (f *Payload) Read(app *cli.App) (payload []byte, err error) {
	if f.To == "" {
		return nil, hint.Wrap(errors.New("the recipient is missing"), "name it with --to")
	}
	input := app.Stdin
	if f.File != "-" {
		if input, err = os.Open(f.File); err != nil {
			return nil, err
		}
		defer input.Close()
	}
	payload, err = io.ReadAll(io.LimitReader(corpus.NewInterruptibleReader(app.Ctx, input), int64(f.MaxSize)+1))
	if len(payload) > int(f.MaxSize) {
		return nil, hint.Wrap(fmt.Errorf("the payload exceeds the limit of %d bytes", f.MaxSize), "raise --max-size")
	}
	return payload, err
}
