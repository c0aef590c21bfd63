import shutil

AROUND_FRAGMENTS = """
package main

import ("context"; "log/slog"; "os"; "os/exec"; "testing"; "time"; "belfry")

func TestGreetAnn(t *testing.T) {
	if firing, err := greetAnn(context.Background()); err != nil || firing.State != "succeeded" {
		t.Error(firing, err)
	}
	if err := greetBobUnlessHeLeaves(context.Background(), &belfry.Client{}); err != nil {
		t.Error(err)
	}
}
"""


def test_it_installs_with_go_mod_and_the_manual_and_the_example_run(user):
    program, *fragments = user.blocks("sdk-go.md", "go")
    [session] = user.blocks("sdk-go.md", "sh")
    (user.folder / "main.go").write_text(program)

    user.type(session)

    assert user.node.wait_run("demo/greet")["message"] == "Hello, world"
    (user.folder / "main_test.go").write_text("\n".join([AROUND_FRAGMENTS, *fragments]))
    assert user.type("go test -v").count("--- PASS") == 2
    user.stop_executor()

    user.type("go mod vendor\ncp ~/belfry/sdk/go/example/main.go .")
    shutil.rmtree(user.clone)
    user.type("go build\nBELFRY_APP_TOKEN=$(belfry app show-token demo) ./hello &")
    user.check_example()
