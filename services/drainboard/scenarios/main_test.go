// Package scenarios holds, as tests through the public interface, ways in which products of this kind fail their users.
package scenarios

import (
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func TestMain(m *testing.M) { drainboardtest.Main(m) }
