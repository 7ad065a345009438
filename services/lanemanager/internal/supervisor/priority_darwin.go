package supervisor

// yieldSession has nothing to do where sessions have no priority.
func yieldSession() {}
