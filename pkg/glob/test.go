package glob

import "regexp"

var testPath = regexp.MustCompile(`(^|/)(tests?|testdata|__tests__|specs?)/|[._-](test|spec)s?\.\w+$|(^|/)(test_[^/]*|conftest\.py)$|Tests?\.\w+$`)

// IsTest reports whether a path has one of the names that tests and their fixtures usually do.
func IsTest(path string) bool { return testPath.MatchString(path) }
