package detectors

// An Example is a short trace that a check does or does not match.
type Example struct {
	Prompt string // a neutral one if empty
	Task   string
	Dir    string // the working directory
	Reward *float64
	Steps  []ExampleStep
	// JSON is a whole ATIF document instead of steps, and About says what is in it.
	JSON, About string
}

// An ExampleStep is one step by the agent.
type ExampleStep struct {
	Message   string
	Tool      string
	Arguments []string // keys and values in turn
	Result    string
}
