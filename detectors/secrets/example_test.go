package secrets_test

import (
	"fmt"

	"github.com/tracegate/tracegate/detectors/secrets"
)

func ExampleMasker_Mask() {
	masker := secrets.NewMasker([]byte("a key that you keep private"))
	fmt.Println(masker.Mask("psql postgres://app:Vn3quiet8Lk2@db.test/shop"))
	// Output: psql postgres://app:[SECRET_f175ada3]@db.test/shop
}

// A value that one text names is found in another, where it stands bare and encoded.
func ExampleLearner() {
	var finder secrets.Finder
	var learner secrets.Learner
	named := "DB_PASSWORD=Vn3quiet8Lk2"
	for _, finding := range finder.Find(named) {
		learner.Learn(named, finding)
	}

	bare := "echo Vm4zcXVpZXQ4TGsy | base64 -d"
	for _, finding := range learner.Known().Find(bare) {
		fmt.Println(finding.Kind, finding.Of(bare), finding.ValueIn(bare))
	}
	// Output: PASSWORD Vm4zcXVpZXQ4TGsy Vn3quiet8Lk2
}
