package forge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gregjones/httpcache"
	"github.com/hashicorp/go-cleanhttp"
	"github.com/hashicorp/go-retryablehttp"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/drainboard/drainboard/pkg/words"
)

const (
	// answerLimit bounds the wait for one answer. A merge in a large repository is the slowest.
	answerLimit = 2 * time.Minute
	// cachedAnswers is enough for the four questions that are asked about each of some hundred pull requests.
	cachedAnswers = 2048
	retries       = 4
	longestError  = 64 << 10
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// newClient returns the client for all calls with one credential, so that they keep to its limits together.
// The providers' libraries never see the token.
func newClient(provider Provider, credential Credential) (*http.Client, error) {
	answers, err := lru.New[string, []byte](cachedAnswers)
	if err != nil {
		return nil, err
	}
	network := cleanhttp.DefaultPooledTransport()
	network.ResponseHeaderTimeout = answerLimit
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport: paced(provider.writeGap, network), Timeout: 2 * answerLimit,
			// A redirect goes back out, to be held to the credential's host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax: retries, RetryWaitMin: time.Second / 2, RetryWaitMax: time.Minute,
		CheckRetry: worthRetrying, Backoff: pause, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	caching := &httpcache.Transport{Cache: cache{answers}, Transport: alwaysStale(&retryablehttp.RoundTripper{Client: retrying})}
	return &http.Client{Transport: authorized(credential, caching)}, nil
}

// authorized adds the token, refuses to call any host but the credential's, and makes each answer of no a *RefusedError.
func authorized(credential Credential, next http.RoundTripper) roundTripper {
	allowed := origin(apiOf(credential.Site))
	return func(request *http.Request) (*http.Response, error) {
		if to := origin(request.URL.String()); to != allowed {
			return nil, fmt.Errorf("%s sent Drainboard on to %s, which its credential is not for: correct `forge.url`", credential.Site, to)
		}
		request = request.Clone(request.Context())
		request.Header.Del("Private-Token")
		request.Header.Set("Authorization", "Bearer "+credential.Token)
		response, err := next.RoundTrip(request)
		if err != nil || response.StatusCode < http.StatusBadRequest {
			return response, err
		}
		defer response.Body.Close()
		return nil, refusal(credential, response)
	}
}

func refusal(credential Credential, response *http.Response) *RefusedError {
	limited := rateLimited(response)
	var said struct {
		Message any
		Errors  []struct{ Message string }
	}
	// What is not JSON, such as a proxy's page, leaves the status to speak.
	_ = json.NewDecoder(io.LimitReader(response.Body, longestError)).Decode(&said)
	var message string
	if said.Message != nil {
		message = strings.Trim(fmt.Sprint(said.Message), "[]")
	}
	for _, detail := range said.Errors {
		message += " " + detail.Message
	}
	message = strings.ReplaceAll(cmp.Or(strings.TrimSpace(message), http.StatusText(response.StatusCode)), credential.Token, "***")
	refused := &RefusedError{Status: response.StatusCode, Message: words.Excerpt(message)}
	switch status := response.StatusCode; {
	case limited:
		refused.Status, refused.remedy = http.StatusTooManyRequests, ": wait for the rate limit to lift"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		refused.remedy = ": on the lane host, give `" + connectCommand(credential.Provider, credential.Site) + "` a token that may do this"
	case status == http.StatusNotFound:
		refused.remedy = ": check the workspace's `forge`, and that the token covers the repository"
	}
	return refused
}

// paced sends one request at a time, with a gap between writes.
func paced(gap time.Duration, next http.RoundTripper) roundTripper {
	turn, writes := make(chan struct{}, 1), rate.NewLimiter(rate.Every(gap), 1)
	return func(request *http.Request) (*http.Response, error) {
		ctx := request.Context()
		if request.Method != http.MethodGet {
			if err := writes.Wait(ctx); err != nil {
				return nil, err
			}
		}
		select {
		case turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		defer func() { <-turn }()
		return next.RoundTrip(request)
	}
}

// alwaysStale has the cache ask every time, with the ETag. GitHub would let an answer stand for a minute,
// and does not count "not modified" against the limit.
func alwaysStale(next http.RoundTripper) roundTripper {
	return func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		if err == nil {
			response.Header.Set("Cache-Control", "no-cache")
		}
		return response, err
	}
}

type cache struct{ *lru.Cache[string, []byte] }

func (c cache) Set(key string, answer []byte) { c.Add(key, answer) }
func (c cache) Delete(key string)             { c.Remove(key) }
