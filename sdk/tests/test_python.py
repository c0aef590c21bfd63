import shutil
import sys

WITH_TOKEN = "BELFRY_APP_TOKEN=$(belfry app show-token demo)"


def test_it_installs_with_pip_and_the_manual_and_the_example_run(user):
    program, *fragments = user.blocks("sdk-python.md", "python")
    [session] = user.blocks("sdk-python.md", "sh")
    user.type(f"{sys.executable} -m venv .venv")
    user.add_to_path(user.folder / ".venv/bin")
    (user.folder / "hello.py").write_text(program)

    user.type(session)

    assert user.node.wait_run("demo/greet")["message"] == "Hello, world"
    (user.folder / "manual.py").write_text("\n\n".join([program, *fragments]))
    script = "import manual; manual.test_greet(); print(manual.greet_ann())"
    assert user.type(f"python -c '{script}'") == "Hello, Ann\n"
    user.type("python -c 'from manual import *; greet_bob_unless_he_leaves(belfry.Client())'")
    user.node.wait_run("demo/greet", "killed")
    user.type(f"{sys.executable} -m mypy --strict --python-executable .venv/bin/python manual.py")
    user.stop_executor()

    user.type(f"{WITH_TOKEN} python -c 'import manual; manual.executor.run()' &")
    user.executor.wait_until(lambda: len(user.node.list("/jobs")) == 4, "the declared jobs")
    user.type("belfry job trigger demo/close --wait")
    user.stop_executor()

    user.type("cp ~/belfry/sdk/python/example.py .")
    shutil.rmtree(user.clone)
    user.type(f"{WITH_TOKEN} python example.py &")
    user.check_example()
