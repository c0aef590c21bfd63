package belfry_test

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"belfry"
)

const adminToken, appToken = "the-admin-token-of-this-test", "the-app-token-of-this-test"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closedURL(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return "http://" + listener.Addr().String()
}

func eventually(t *testing.T, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(40 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			must(t, err)
			return
		}
	}
}

// startNode returns the URL of a real node, which has the app demo.
func startNode(t *testing.T) string {
	binary := os.Getenv("BELFRY_TEST_BINARY")
	if binary == "" {
		t.Skip("BELFRY_TEST_BINARY names no belfry")
	}
	url, home := closedURL(t), t.TempDir()
	node := exec.Command(binary, "serve", "--listen", strings.TrimPrefix(url, "http://"), "--data", home)
	node.Env = []string{"HOME=" + home, "BELFRY_ADMIN_TOKEN=" + adminToken}
	must(t, node.Start())
	t.Cleanup(func() { _, _ = node.Process.Kill(), node.Wait() })
	eventually(t, func() error {
		body := strings.NewReader(`{"token": "` + appToken + `"}`)
		request, err := http.NewRequest(http.MethodPut, url+"/api/v1/apps/demo", body)
		must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + adminToken}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err == nil && (response.Body.Close() != nil || response.StatusCode >= 300) {
			return errors.New(response.Status)
		}
		return err
	})
	return url
}

func TestAClientDrivesTheJobsThatAnExecutorDeclared(t *testing.T) {
	url := startNode(t)
	started := make(chan int64)
	executor := &belfry.Executor{App: "demo", Servers: []string{url}, Token: appToken}
	executor.Handle("work", func(ctx context.Context, run *belfry.Run) error {
		switch run.Params {
		case "wait":
			started <- run.ID
			<-ctx.Done()
		case "exit":
			runtime.Goexit()
		}
		run.Logf("%s", strings.Repeat("行", 500_000))
		run.SetMessage(run.Params + run.Properties["mark"])
		return run.SetOutput("params", run.Params)
	})
	executor.Declare(belfry.Job{
		Name: "work", Every: 1000 * time.Hour, Zone: "UTC", Timeout: time.Minute,
		Properties: map[string]string{"mark": "!"}, Shards: 1, Fields: map[string]any{"overlap": "allow"},
	})
	stopped := make(chan error)
	go func() { stopped <- executor.Run(background) }()
	defer func() {
		executor.Abort()
		must(t, <-stopped)
	}()
	client := &belfry.Client{Servers: []string{closedURL(t), url}, Token: adminToken}
	due := time.Date(2026, 1, 31, 2, 0, 0, 0, time.UTC)
	trigger := func(params string) (id int64) {
		eventually(t, func() error {
			triggered, err := client.Trigger(background, "demo/work", &belfry.TriggerOptions{Params: params, Due: due})
			id = triggered.Firing
			return err
		})
		return id
	}
	wait := func(id int64) belfry.RunRecord {
		firing, err := client.Wait(background, id)
		must(t, err)
		return firing.Runs[0]
	}

	run := wait(trigger("hello"))
	output, err := client.Log(background, run.ID)
	must(t, err)
	if run.State != belfry.Succeeded || run.Message != "hello!" || !run.Due.Equal(due) || len(output) != 1_500_001 {
		t.Errorf("got %+v, with %d bytes of output", run, len(output))
	}
	if run.Outputs["params"] != "hello" {
		t.Errorf("got the outputs %v", run.Outputs)
	}
	at := due.AddDate(50, 0, 0)
	if later, err := client.Trigger(background, "demo/work", &belfry.TriggerOptions{At: at}); !later.Due.Equal(at) {
		t.Errorf("with At: got %+v, %v", later, err)
	}
	if run := wait(trigger("exit")); run.State != belfry.Failed || !strings.Contains(run.Message, "Goexit") {
		t.Errorf("after Goexit: got %+v", run)
	}
	waiting := trigger("wait")
	must(t, client.Kill(background, <-started))
	killed := wait(waiting)
	runs, err := client.Runs(background, "demo/work", 10, belfry.Killed, belfry.Lost)
	if err != nil || len(runs) != 1 || runs[0].ID != killed.ID {
		t.Errorf("the killed runs: got %+v, %v", runs, err)
	}

	client.Token = appToken
	var refusal *belfry.APIError
	if _, err := client.Trigger(background, "demo/work", nil); !errors.As(err, &refusal) ||
		refusal.Status != http.StatusUnauthorized || !strings.Contains(err.Error(), "BELFRY_TOKEN") {
		t.Errorf("with an app's token: got %v", err)
	}
}

func TestARefusedJobIsNamedAndKeepsNoOtherFromBeingDeclared(t *testing.T) {
	url := startNode(t)
	var logged strings.Builder
	executor := &belfry.Executor{
		App: "demo", Servers: []string{url}, Token: appToken, Logger: slog.New(slog.NewTextHandler(&logged, nil)),
	}
	executor.Handle("work", succeed)
	executor.Declare(belfry.Job{Name: "first", Handler: "work"})
	executor.Declare(belfry.Job{Name: "bad", Handler: "work", Cron: "0 0 25 * * ?"})
	executor.Declare(belfry.Job{Name: "last", Handler: "work"})
	stopped := make(chan error)
	go func() { stopped <- executor.Run(background) }()
	client := &belfry.Client{Servers: []string{url}, Token: adminToken}

	for _, job := range []string{"demo/first", "demo/last"} {
		eventually(t, func() error {
			_, err := client.Trigger(background, job, nil)
			return err
		})
	}
	executor.Abort()
	must(t, <-stopped)

	if text := logged.String(); strings.Count(text, "refused the declared") != 1 || !strings.Contains(text, "job 'bad'") {
		t.Errorf("got the log %q", text)
	}
}

func TestAKeyedTriggerIsRepeatedOnlyUntilItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(background)
	defer cancel()
	var tries atomic.Int32
	away := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) == 2 {
			cancel()
		}
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer away.Close()
	client := &belfry.Client{Servers: []string{away.URL}, RepeatFor: time.Hour}

	_, err := client.Trigger(ctx, "demo/work", &belfry.TriggerOptions{Key: "order-17"})

	if !errors.Is(err, context.Canceled) || !errors.Is(err, belfry.ErrInDoubt) || tries.Load() != 2 {
		t.Errorf("got %v after %d tries", err, tries.Load())
	}
}

func TestATriggerThatIsWrongInItselfIsNotSent(t *testing.T) {
	client := &belfry.Client{Servers: []string{closedURL(t)}}
	for cause, options := range map[string]*belfry.TriggerOptions{
		"UTF-8":    {Key: "\xff"},
		"not both": {At: time.Now(), Delay: time.Hour},
	} {
		if _, err := client.Trigger(background, "demo/work", options); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
