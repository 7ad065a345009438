package supervisor

// followSession has nothing to do where sessions have no priority.
func followSession(<-chan int) {}
