package supervisor

import "syscall"

const (
	// niceness puts lanes behind the services and the user's own programs. An idle processor is still all theirs.
	niceness = 10
	// floodNiceness is for a command that has printed floodSize. At the usual one, ten of them outweigh the server;
	// at this one for all, a busy machine would starve them.
	floodNiceness = 19
	floodSize     = 2 << 20
)

// priority is that of a supervisor and its commands. Where a change is refused, they run as they are.
type priority struct {
	// session takes the niceness of the supervisor's session, which unlike a process's can be taken back.
	session chan int
	flooded bool
}

// yield lowers the priority of every thread of a supervisor, which leads its own process group, and so of its commands.
func yield() *priority {
	_ = syscall.Setpriority(syscall.PRIO_PGRP, 0, niceness)
	p := &priority{session: make(chan int, 1)}
	p.session <- niceness
	followSession(p.session)
	return p
}

// weigh lowers a command's priority further once it has printed a flood.
func (p *priority) weigh(leader int, printed int64) {
	if !p.flooded && printed >= floodSize {
		p.flooded = true
		_ = syscall.Setpriority(syscall.PRIO_PGRP, leader, floodNiceness)
		p.setSession(floodNiceness)
	}
}

// restore readies the supervisor for its next command.
func (p *priority) restore() {
	if p.flooded {
		p.flooded = false
		p.setSession(niceness)
	}
}

// setSession replaces any value that has not been taken yet.
func (p *priority) setSession(value int) {
	select {
	case <-p.session:
	default:
	}
	p.session <- value
}
