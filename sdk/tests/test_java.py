import shutil

import pytest

WITH_TOKEN = "BELFRY_APP_TOKEN=$(belfry app show-token demo)"
BRIEF = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # These JVMs are too short-lived to optimise.


@pytest.mark.timeout(600)  # The first time, Maven fetches Spring Boot.
def test_it_installs_with_maven_and_the_manual_and_the_examples_run(user):
    user.env["MAVEN_OPTS"] = BRIEF
    user.type("mvn -B -q -f ~/belfry/sdk/java install -DskipTests")
    user.type("belfry apply ~/belfry/examples/demo.yaml\ncp -r ~/belfry/sdk/java/examples/* .")
    user.type("cp ~/belfry/sdk/java/belfry-executor/target/belfry-executor-*[0-9].jar belfry.jar")
    shutil.rmtree(user.clone)
    (user.folder / "Main.java").write_text(user.blocks("sdk-java.md", "java")[0])

    user.type(f"{WITH_TOKEN} java {BRIEF} -cp belfry.jar Main.java &")
    user.type("belfry job trigger demo/greet --wait")

    assert user.node.wait_run("demo/greet")["message"] == "Hello, world"
    user.stop_executor()
    for example in "plain", "spring-boot":
        user.type(f"mvn -B -q -f {example} package")
        user.type(f"{WITH_TOKEN} java {BRIEF} -jar {example}/target/example.jar &")
        user.check_example()
