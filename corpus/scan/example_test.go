package scan_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
)

func ExampleScanner() {
	engine, err := detectors.NewEngine(checks.All(), secrets.NewMasker([]byte("a key of your own")))
	if err != nil {
		log.Fatal(err)
	}
	scanner := scan.Scanner{Engine: engine, Inputs: corpus.Options{Selection: corpus.Selection{Paths: []string{"../examples"}}}}
	_, err = scanner.Run(context.Background(), func(in *scan.Input) error {
		if in.Fails(detectors.Medium) {
			fmt.Println(in.Task, "scores", in.Score)
		}
		return in.Err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: log-rotate scores 50
}
