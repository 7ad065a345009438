package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/drainboard/drainboard/pkg/drainboardtest"
)

func request(t *testing.T, b *drainboardtest.Board, method, path, body string) *http.Response {
	t.Helper()
	r := call(http.NewRequestWithContext(t.Context(), method, b.Server.URL+"/v1/boards/"+b.Key+path, strings.NewReader(body))).ok(t)
	r.Header.Set("Authorization", "Bearer "+b.Server.Token)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return response
}

// rest makes a call that must answer with the code, and returns its first JSON value.
func rest(t *testing.T, b *drainboardtest.Board, code int, method, path, body string) map[string]any {
	t.Helper()
	response := request(t, b, method, path, body) //nolint:bodyclose // request closes it when the test ends.
	var value map[string]any
	if err := json.NewDecoder(response.Body).Decode(&value); err != nil || response.StatusCode != code {
		t.Fatalf("%s %s: got %d, %v, %v", method, path, response.StatusCode, value, err)
	}
	return value
}

func TestACardsLifeOverREST(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)

	made := rest(t, b, 200, "POST", "/cards", `{"key": "登录", "title": "Log in", "prompt": "Keep me"}`)
	edited := rest(t, b, 200, "PATCH", "/cards/登录", fmt.Sprintf(`{"title": "Sign in", "etag": %q}`, made["etag"]))
	stale := rest(t, b, 409, "PATCH", "/cards/登录", fmt.Sprintf(`{"title": "Late", "etag": %q}`, made["etag"]))
	rest(t, b, 200, "POST", "/cards/登录:move", `{"column": "todo"}`)
	rest(t, b, 200, "POST", ":connect", "")
	b.WaitIdle()

	want(t, []any{edited["title"], edited["prompt"]}, []any{"Sign in", "Keep me"})
	want(t, strings.Contains(fmt.Sprint(stale["details"]), "STALE_ETAG"), true)
	want(t, rest(t, b, 200, "GET", "/cards/登录", "")["state"], "CARD_STATE_COMPLETED")
	want(t, strings.Contains(fmt.Sprint(rest(t, b, 200, "GET", "/events:watch?after=1", "")), "card.created"), true)
}

func TestRESTRefusesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	b := drainboardtest.NewBoard(t)

	want(t, strings.Contains(fmt.Sprint(rest(t, b, 400, "POST", "/cards", `{"title": "x", "blocked": ["a"]}`)), "blocked"), true)
	rest(t, b, 400, "POST", "/cards", `{"title": `)
	rest(t, b, 404, "GET", "/cards/ghost", "")
	b.Server = drainboardtest.Dial(t, b.Server.URL, "")
	rest(t, b, 401, "GET", "/cards", "")
}
