package hint

import (
	"errors"
	"fmt"

	"github.com/tracegate/tracegate/replay/judge"
)

// FindForJudgeService returns the hint for an error from [judge.Resolve], which also returned
// service. It is never empty.
func FindForJudgeService(service judge.Service, err error) string {
	switch {
	case errors.Is(err, judge.ErrNoAPIKey):
		return fmt.Sprintf("set %s or %s, or name your own server with --judge-url", service.VendorKeyEnv, judge.APIKeyEnv)
	case errors.Is(err, judge.ErrUnknownModel):
		return fmt.Sprintf("name its server, as in --judge-model %s --judge-url http://localhost:11434/v1", service.Model)
	}
	return "for example --judge-url http://localhost:8080/v1"
}
