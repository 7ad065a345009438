package forge

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// worthRetrying repeats any request that a rate limit turned away but a merge, whose target may move during the
// wait. After other faults it repeats only reads,
// since a write may have been carried out.
func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	var method string
	if failed, ok := errors.AsType[*url.Error](err); ok {
		method = strings.ToUpper(failed.Op)
	} else if err == nil {
		if rateLimited(response) {
			return !strings.HasSuffix(response.Request.URL.Path, "/merge"), nil
		}
		method = response.Request.Method
	}
	if method != http.MethodGet {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// rateLimited tells a limit from a lack of permission. GitHub answers 403 to both, at times with no header to tell them apart.
func rateLimited(response *http.Response) bool {
	if response.StatusCode != http.StatusForbidden {
		return response.StatusCode == http.StatusTooManyRequests
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestError))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response.Header.Get("Retry-After") != "" || spent(response) || bytes.Contains(body, []byte("rate limit"))
}

func spent(response *http.Response) bool { return response.Header.Get("X-Ratelimit-Remaining") == "0" }

// pause obeys Retry-After, or else waits for a spent limit's reset, or else for a minute that doubles.
func pause(least, most time.Duration, attempt int, response *http.Response) time.Duration {
	if response == nil || response.StatusCode >= http.StatusInternalServerError {
		return retryablehttp.DefaultBackoff(least, most, attempt, response)
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if reset, err := strconv.ParseInt(response.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && spent(response) {
		return max(time.Until(time.Unix(reset, 0)), least)
	}
	return time.Minute << attempt
}
