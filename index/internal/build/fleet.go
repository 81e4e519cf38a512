package build

import "context"

type fleetKey struct{}

// WithFleet returns a context in which index.Build has a fleet extract. That is how
// package fleet hands one over with no public option of an internal type.
func WithFleet(ctx context.Context, fleet Fleet) context.Context {
	return context.WithValue(ctx, fleetKey{}, fleet)
}

// FleetOf returns the fleet that WithFleet gave a context, or nil.
func FleetOf(ctx context.Context) Fleet {
	fleet, _ := ctx.Value(fleetKey{}).(Fleet)
	return fleet
}
