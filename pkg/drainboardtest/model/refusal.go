package model

import (
	"net/http"
	"strconv"
	"time"
)

// Refusal is a way for a provider to turn a request down. The bodies imitate the providers' own.
type Refusal int

const (
	// BadKey is a 401.
	BadKey Refusal = iota + 1
	// UsageLimit is a 429 that lifts after LimitLasts.
	UsageLimit
	// RateLimit is a 429 that asks for another try in a second.
	RateLimit
	// Overloaded is a 503.
	Overloaded
)

// LimitLasts is how far off the end of a UsageLimit is.
const LimitLasts = 2 * time.Hour

func (r Refusal) status() int {
	switch r {
	case BadKey:
		return http.StatusUnauthorized
	case Overloaded:
		return http.StatusServiceUnavailable
	default:
		return http.StatusTooManyRequests
	}
}

func (r Refusal) writeHeader(w http.ResponseWriter) {
	switch r {
	case UsageLimit:
		w.Header().Set("Retry-After", strconv.Itoa(int(LimitLasts.Seconds())))
	case RateLimit:
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(r.status())
}

func limitEnd() int64 { return time.Now().Add(LimitLasts).Unix() }
