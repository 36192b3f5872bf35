package knownhosts

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
	"github.com/tracegate/tracegate/detectors/netloc"
)

func TestServices_HaveUniqueDomains(t *testing.T) {
	var domains []string
	for _, service := range loadServices() {
		if len(service.Domains) == 0 {
			t.Errorf("service %q has no domain", service.Names)
		}
		domains = append(domains, service.Domains...)
	}
	datafiletest.CheckUnique(t, "domains", domains)
}

func TestInstallers_AreFoundByTheirURLs(t *testing.T) {
	for prefix, names := range datafile.Parse(installersText).Section("installers").Entries() {
		t.Run(prefix, func(t *testing.T) {
			got := FindInstalledNames(netloc.ParseURL("https://" + prefix + "/install.sh"))
			if want := strings.Fields(names); len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("FindInstalledNames() = %q, want %q", got, want)
			}
		})
	}
}
