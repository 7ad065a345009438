package assignment

import "runtime"

// Writable lists the folders outside its lane that an agent in its program's own sandbox may write: the one that
// it shares with the host, the user's caches, and the workspace's `writable` paths.
func (a *Assignment) Writable() []string {
	caches := "~/.cache"
	if runtime.GOOS == "darwin" {
		caches = "~/Library/Caches"
	}
	return provide(append([]string{a.File(""), caches}, a.Settings().GetWritable()...), lookup(a.Host.Environ, "HOME"))
}
