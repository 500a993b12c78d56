package supervise

// cleanup is what the worker leaves the keeper to do. Each one replaces the last.
type cleanup struct {
	// Dir is the run's private directory. As bytes, any name survives JSON.
	Dir []byte
	// Engine is the id of the engine that is running, or zero.
	Engine int
	// Outputs counts the descriptors that come with this cleanup: the worker's ends
	// of the engine's stdout and, if that is another file, its stderr.
	Outputs int
	// Interrupted says that the engine must not be interrupted again.
	Interrupted bool
	// Terminated says that the providers' group has been spared a SIGTERM.
	Terminated bool
}
