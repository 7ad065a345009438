package supervisor

import "syscall"

// niceness puts lanes behind the services and the user's own programs. An idle processor is still all theirs.
const niceness = 10

// yield lowers the priority of every thread of a supervisor, which leads its own process group, and so of its commands.
// Where that is refused, they run as they are.
func yield() {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, 0, niceness)
	yieldSession()
}
