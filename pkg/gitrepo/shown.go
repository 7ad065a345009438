package gitrepo

import "regexp"

var userInfo = regexp.MustCompile(`^(https?://)[^/]*@`)

// Shown returns a repository's address without the token or password that a remote's URL may hold.
func Shown(address string) string { return userInfo.ReplaceAllString(address, "$1") }
