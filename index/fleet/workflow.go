package fleet

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Temporal allows a run 2,000 pending activities and 51,200 events, and warns
// from 10,240; a payload may have 2 MB. A shard takes about six events.
const (
	window       = 500
	shardsPerRun = 1500
	maxReported  = 200
	// stragglers is how long a run waits for its last shards before the next takes them over.
	stragglers = 2 * time.Minute

	workflowName, activityName, progressQuery = "EspalierExtract", "EspalierShard", "progress"

	// A worker that is silent for heartbeatTimeout loses its shard. Left to itself, the SDK
	// would send a heartbeat only when four fifths of that had passed. It also gives each
	// one heartbeatInterval to arrive, and abandons the shard if it does not.
	heartbeatTimeout  = 30 * time.Second
	heartbeatInterval = heartbeatTimeout / 3
)

// A tally is the state of a build, which each run hands to the next.
type tally struct {
	Build            string
	Shards, Attempts int
	Next, Done       int
	Carried          []int          // begun by the run before
	Failed           map[int]string // why, for the first few
}

// extractShards runs a window of shards at a time, and continues as new before
// its history grows long. All retrying is Temporal's.
func extractShards(ctx workflow.Context, t tally) (tally, error) {
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (int, error) { return t.Done, nil }); err != nil {
		return t, err
	}
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 24 * time.Hour, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{
			InitialInterval: time.Second, MaximumInterval: 2 * time.Minute, MaximumAttempts: int32(t.Attempts),
		},
	})
	selector := workflow.NewSelector(ctx)
	pending := map[int]bool{}
	start := func(number int) {
		for len(pending) >= window {
			selector.Select(ctx)
		}
		pending[number] = true
		selector.AddFuture(workflow.ExecuteActivity(ctx, activityName, planKey(t.Build, number)), func(f workflow.Future) {
			delete(pending, number)
			t.finish(number, f.Get(ctx, nil))
		})
	}
	for _, number := range t.Carried {
		start(number)
	}
	for end := min(t.Shards, t.Next+shardsPerRun-len(t.Carried)); t.Next < end; t.Next++ {
		start(t.Next)
	}
	for t.Next < t.Shards && len(pending) > window/10 {
		selector.Select(ctx)
	}
	waited := false
	if t.Next < t.Shards {
		selector.AddFuture(workflow.NewTimer(ctx, stragglers), func(workflow.Future) { waited = true })
	}
	for len(pending) > 0 && !waited {
		selector.Select(ctx)
	}
	t.Carried = slices.Sorted(maps.Keys(pending))
	if ctx.Err() != nil || t.Next == t.Shards {
		return t, ctx.Err()
	}
	return t, workflow.NewContinueAsNewError(ctx, workflowName, t)
}

func (t *tally) finish(number int, err error) {
	t.Done++
	if err == nil || len(t.Failed) >= maxReported {
		return
	}
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		err = errors.New(cause.Message())
	}
	if t.Failed == nil {
		t.Failed = map[int]string{}
	}
	t.Failed[number] = fmt.Sprintf("%.400s", err)
}
