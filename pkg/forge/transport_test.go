package forge_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/drainboard/drainboard/pkg/forge"
)

// behind returns a GitHub whose first answer to a method is given by first.
func behind(t *testing.T, method string, first func(http.ResponseWriter, *http.Request, *fake)) (forge.Forge, *fake) {
	t.Helper()
	var done atomic.Bool
	f := newGitHub(t)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == method && !done.Swap(true) {
			first(w, r, f)
		} else {
			f.routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return connect(t, forge.Credential{Provider: "github", Site: front.URL, Token: fakeToken}, front.URL+"/acme/app"), f
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, limit := range map[string]func(http.Header){
		"retry-after": func(h http.Header) { h.Set("Retry-After", "1") },
		"reset": func(h http.Header) {
			h.Set("X-Ratelimit-Remaining", "0")
			h.Set("X-Ratelimit-Reset", strconv.FormatInt(time.Now().Unix()+2, 10))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, _ := behind(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request, _ *fake) {
				limit(w.Header())
				w.WriteHeader(http.StatusForbidden)
			})
			began := time.Now()
			if must(f.User(t.Context()))(t); time.Since(began) < time.Second {
				t.Errorf("it asked again after %s", time.Since(began))
			}
		})
	}
}

func TestALimitWithNoHeaderIsNotTakenForARefusal(t *testing.T) {
	t.Parallel()
	f, _ := behind(t, http.MethodGet, func(w http.ResponseWriter, _ *http.Request, _ *fake) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, `{"message": "You have exceeded a secondary rate limit"}`)
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := f.User(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("want it still waiting, got %v", err)
	}
}

func TestAMergeThatALimitTurnsAwayIsNotRepeated(t *testing.T) {
	t.Parallel()
	f, people := behind(t, http.MethodPut, func(w http.ResponseWriter, _ *http.Request, _ *fake) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	head := people.Push("work")
	if err := f.Merge(t.Context(), propose(t, f, "work", "").Number, forge.Merge{Head: head}); forge.Status(err) != http.StatusTooManyRequests {
		t.Errorf("got %v", err)
	}
}

func TestAWriteWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	t.Parallel()
	f, people := behind(t, http.MethodPost, func(w http.ResponseWriter, r *http.Request, f *fake) {
		f.routes.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	})
	people.Push("work")
	if first, again := propose(t, f, "work", "body"), propose(t, f, "work", "body"); first.Number != again.Number {
		t.Errorf("opened %d and %d", first.Number, again.Number)
	}
}

func TestAnUnchangedAnswerIsAskedForByItsTag(t *testing.T) {
	t.Parallel()
	people := newGitHub(t)
	f := people.forge(t, "github")
	must(f.User(t.Context()))(t)
	user := must(f.User(t.Context()))(t)
	people.mu.Lock()
	defer people.mu.Unlock()
	if user != "bot" || people.unchanged != 1 {
		t.Errorf("got %q, after %d answers of 304", user, people.unchanged)
	}
}

func TestATokenDoesNotFollowARedirect(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another host was sent %v", r.Header) }))
	t.Cleanup(other.Close)
	f, _ := behind(t, http.MethodGet, func(w http.ResponseWriter, r *http.Request, _ *fake) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	if _, err := f.User(t.Context()); err == nil || !strings.Contains(err.Error(), "its credential is not for") {
		t.Errorf("got %v", err)
	}
}
