// Package seeded makes the property tests of a package that imports it generate the same
// cases in every run. Pass -rapid.seed=0 to explore with a random seed.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // which declares the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
