package fleet

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/espalier/espalier/index/internal/source"
	"github.com/espalier/espalier/index/internal/store/manifest"
	"github.com/espalier/espalier/internal/fixture"
)

// meter stands in for the workers, and measures what Temporal limits.
type meter struct {
	interceptor.WorkerInterceptorBase
	finished                map[string]int
	scheduled, pending, top int
}

type inbound struct {
	interceptor.WorkflowInboundInterceptorBase
	*meter
}

type outbound struct {
	interceptor.WorkflowOutboundInterceptorBase
	*meter
}

func (m *meter) InterceptWorkflow(
	_ workflow.Context, next interceptor.WorkflowInboundInterceptor,
) interceptor.WorkflowInboundInterceptor {
	return &inbound{interceptor.WorkflowInboundInterceptorBase{Next: next}, m}
}

func (i *inbound) Init(next interceptor.WorkflowOutboundInterceptor) error {
	return i.Next.Init(&outbound{interceptor.WorkflowOutboundInterceptorBase{Next: next}, i.meter})
}

func (o *outbound) ExecuteActivity(ctx workflow.Context, _ string, args ...any) workflow.Future {
	o.scheduled, o.pending = o.scheduled+1, o.pending+1
	o.top = max(o.top, o.pending)
	future, result := workflow.NewFuture(ctx)
	workflow.Go(ctx, func(ctx workflow.Context) {
		key, err := args[0].(string), error(nil)
		if key[len(key)-3:] == "007" { // these keep failing, for longer than a run waits
			_ = workflow.Sleep(ctx, 5*stragglers+time.Second)
			err = errors.New("no luck")
		}
		o.pending--
		o.finished[key]++
		result.Set(nil, err)
	})
	return future
}

func TestAHundredThousandShardsStayWithinTemporalsLimits(t *testing.T) {
	fixture.Heavy(t)
	files := make([]*source.File, 100_000)
	for i := range files {
		files[i] = &source.File{Form: source.Tar, Stamp: uint64(i)}
	}
	name, shards := plan(new(manifest.Manifest), files, DefaultShardSize)
	state := tally{Build: name, Shards: len(shards), Attempts: 1}
	m := &meter{finished: map[string]int{}}
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	for ended := false; !ended; {
		env := suite.NewTestWorkflowEnvironment()
		env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{m}, DeadlockDetectionTimeout: time.Minute})
		env.RegisterWorkflowWithOptions(extractShards, workflow.RegisterOptions{Name: workflowName})
		m.scheduled, m.pending = 0, 0
		env.ExecuteWorkflow(workflowName, state)
		next, continues := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
		ended = !continues
		if ended {
			fixture.Must(t, env.GetWorkflowResult(&state))
		} else if fixture.Must(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &state)); next.Input.Size() > 256<<10 {
			t.Fatalf("a payload of %d bytes", next.Input.Size())
		}
		if events := 6*m.scheduled + 10; events > 10_240 || m.top > 2000 {
			t.Fatalf("%d events and %d pending activities in one run", events, m.top)
		}
	}
	if state.Done != 100_000 || len(m.finished) != 100_000 || len(state.Failed) != 99 {
		t.Errorf("%d done, %d different, %d failed", state.Done, len(m.finished), len(state.Failed))
	}
}
