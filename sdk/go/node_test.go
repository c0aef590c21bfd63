package belfry_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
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
		return nil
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
		eventually(t, func() (err error) {
			id, err = client.Trigger(background, "demo/work", &belfry.TriggerOptions{Params: params, Due: due})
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
