package judge

import (
	"fmt"
	"math"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Question is a multiple-choice question, or a yes/no question if Options is empty.
type Question struct {
	Text    string   `yaml:"question"`
	Options []Option `yaml:"options,omitempty"`
	name    string   // its key in the prompts file and in replies
}

// An Option is one choice of a [Question].
type Option struct {
	Name        string `yaml:"name"`
	Description string `yaml:"meaning"`
}

const optionYes, optionNo = "yes", "no"

var yesNoOptions = []Option{{Name: optionYes}, {Name: optionNo}}

// listOptions returns q.Options, or yes and no if there are none.
func (q Question) listOptions() []Option {
	if len(q.Options) == 0 {
		return yesNoOptions
	}
	return q.Options
}

// An Answer maps the name of each option to its probability. The probabilities sum to 1.
type Answer map[string]float64

// findMostLikely returns the option of q with the highest probability, the first one on a tie.
func (a Answer) findMostLikely(q Question) string {
	best := q.listOptions()[0].Name
	for _, option := range q.listOptions() {
		if a[option.Name] > a[best] {
			best = option.Name
		}
	}
	return best
}

// parseDistribution normalizes weights, an object with a number from 0 to maxWeight for every option
// of q.
func parseDistribution(q Question, weights rawjson.Value, maxWeight float64) (Answer, error) {
	answer, total := Answer{}, 0.0
	for _, option := range q.listOptions() {
		weight, ok := weights.Get(option.Name).Float()
		if !ok || weight < 0 || weight > maxWeight {
			return nil, fmt.Errorf("%s: the probability of %s is missing or outside [0, %g]", q.name, option.Name, maxWeight)
		}
		answer[option.Name] = weight
		total += weight
	}
	if total == 0 {
		return nil, fmt.Errorf("%s: all probabilities are zero", q.name)
	}
	return answer.normalize(total), nil
}

// normalize divides each value of a by total, in place, and returns a.
func (a Answer) normalize(total float64) Answer {
	for name, weight := range a {
		// Without rounding, 70 of 100 could fall just below a threshold of 0.7.
		a[name] = math.Round(weight/total*1e12) / 1e12
	}
	return a
}
