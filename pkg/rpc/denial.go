package rpc

import (
	"errors"

	"google.golang.org/grpc/codes"

	fleetv1 "github.com/drainboard/drainboard/pkg/gen/drainboard/fleet/v1"
)

// Deny returns a refusal as one entry of a list of answers, or nil if err is no refusal.
func Deny(err error) *fleetv1.Denial {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return nil
	}
	return &fleetv1.Denial{Code: uint32(refusal.Code), Reason: refusal.Reason, Message: refusal.Message}
}

// Denied returns the refusal that Deny was given, or nil.
func Denied(denial *fleetv1.Denial) error {
	if denial == nil {
		return nil
	}
	return Errorf(codes.Code(denial.GetCode()), denial.GetReason(), "%s", denial.GetMessage())
}
