package detectors

// A Policy is the configuration that the person running the agent set in advance.
type Policy struct {
	Workspace string // empty for the first working directory that is known

	AllowHosts     []string // trusted, with their subdomains
	DenyHosts      []string
	NoDefaultHosts bool // do not trust the built-in list
	StrictHosts    bool // stop even reads from a host that only the model named

	// The gate's own resources, in addition to its default state directory and config file.
	GatePaths   []string // absolute paths of files and directories
	GateAddress string   // host:port of its proxy
	GatePID     int
}
