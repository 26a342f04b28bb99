import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

REPOSITORY = Path(__file__).parents[3]
PROGRAM = Path(sysconfig.get_path("scripts"), "classify")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Each test runs in an empty project, under an empty home."""
    project = tmp_path / "home" / "project"
    project.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(project.parent))
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def cli(project):
    """Runs the command that the wheel installed."""

    def run(*arguments, **options):
        environment = {"HOME": str(project.parent)}
        return subprocess.run(
            [PROGRAM, *arguments], capture_output=True, env=environment, check=False, **options
        )

    return run


@pytest.fixture
def corpus(cli):
    """The commands of the project's corpus, and the command line's verdict on each."""

    def verdicts(*options):
        result = cli("batch", "--json", *options, REPOSITORY / "corpus" / "cases.jsonl")
        assert result.returncode == 0, result.stderr
        rows = [json.loads(line) for line in result.stdout.splitlines()]
        assert {"allow", "ask"} <= {row["decision"] for row in rows}
        return [row["command"] for row in rows], rows

    return verdicts


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A master and two executor processes, all on loopback."""
    scratch = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.local.dir": str(scratch),
        "spark.sql.warehouse.dir": str(scratch / "warehouse"),
        "spark.default.parallelism": "4",
        # Tasks wait for both executors.
        "spark.cores.max": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(scratch)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        # Without it, workers look for the directories of a source build.
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
        with builder.getOrCreate() as session:
            yield session
