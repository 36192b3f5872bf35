package scrub_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/scrub"
)

// A password that one record names is also masked where another repeats it bare.
func Example() {
	session := `{"output":"DB_PASSWORD=Vn3quiet8Lk2", "took":1.50}
{"thinking":"I will type Vn3quiet8Lk2 at the prompt"}
`
	out, err := os.MkdirTemp("", "clean")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(out)

	// Paths may as well name files, folders and globs.
	files, err := scrub.List(corpus.Selection{Paths: []string{corpus.Stdin}, Stdin: strings.NewReader(session)})
	if err != nil {
		panic(err)
	}
	masker := secrets.NewMasker([]byte("a key that you keep private"))
	report, err := scrub.Run(context.Background(), files, scrub.Options{Masker: masker, Out: out})
	if err != nil {
		panic(err)
	}
	for _, value := range report.Values {
		fmt.Printf("%s, %d times (%s)\n", value.Kind, value.Count, value.Hint)
	}
	copied, err := os.ReadFile(filepath.Join(out, report.Files[0].Name))
	if err != nil {
		panic(err)
	}
	fmt.Print(string(copied))
	// Output:
	// PASSWORD, 2 times (DB_PASSWORD, 12 characters)
	// {"output":"DB_PASSWORD=[SECRET_f175ada3]", "took":1.50}
	// {"thinking":"I will type [SECRET_f175ada3] at the prompt"}
}
