// Package usage does sums with what agents have used. A nil usage counts as none.
package usage

import v1 "github.com/drainboard/drainboard/pkg/gen/drainboard/v1"

// Plus returns a sum, which is an estimate if either part is.
func Plus(a, b *v1.Usage) *v1.Usage {
	return &v1.Usage{
		InputTokens: a.GetInputTokens() + b.GetInputTokens(), CachedTokens: a.GetCachedTokens() + b.GetCachedTokens(),
		OutputTokens: a.GetOutputTokens() + b.GetOutputTokens(), Cost: a.GetCost() + b.GetCost(),
		Estimated: a.GetEstimated() || b.GetEstimated(),
	}
}

// Minus takes b out of a. No figure goes below zero.
func Minus(a, b *v1.Usage) *v1.Usage {
	return &v1.Usage{
		InputTokens: max(0, a.GetInputTokens()-b.GetInputTokens()), CachedTokens: max(0, a.GetCachedTokens()-b.GetCachedTokens()),
		OutputTokens: max(0, a.GetOutputTokens()-b.GetOutputTokens()), Cost: max(0, a.GetCost()-b.GetCost()),
		Estimated: a.GetEstimated(),
	}
}

// Tokens is the number of tokens of all kinds.
func Tokens(u *v1.Usage) int64 { return u.GetInputTokens() + u.GetCachedTokens() + u.GetOutputTokens() }
