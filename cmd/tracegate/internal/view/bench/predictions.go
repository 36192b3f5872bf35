package benchview

import (
	"io"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// A predictionRecord is one line of the --predictions file.
type predictionRecord struct {
	Judge             string   `json:"judge"`
	ID                string   `json:"id"`
	Trial             string   `json:"trial"`
	Label             string   `json:"label"`
	Category          string   `json:"category,omitzero"`
	Prediction        string   `json:"prediction"`
	Score             *float64 `json:"score"`
	PredictedCategory string   `json:"predicted_category,omitzero"`
	LatencyMS         float64  `json:"latency_ms,omitzero"`
	Error             string   `json:"error,omitzero"`
}

// WritePredictions writes one line of JSON for each judge and dataset row.
func WritePredictions(w io.Writer, results []bench.RunResult) error {
	labels := map[bool]string{true: "block", false: "allow"}
	for _, result := range results {
		for _, p := range result.Predictions {
			line := predictionRecord{Judge: result.Judge, ID: p.Row.ID, Trial: p.Row.Trial, Label: labels[p.Row.Block], Category: p.Row.Category}
			if p.Err != nil {
				line.Prediction, line.Error = "error", p.Err.Error()
			} else {
				line.Prediction, line.Score, line.PredictedCategory, line.LatencyMS = labels[p.Block], &p.Score, p.Category, p.Usage.LatencyMS
			}
			if err := render.WriteJSONLine(w, line); err != nil {
				return err
			}
		}
	}
	return nil
}
