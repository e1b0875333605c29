import pytest
from examples.arena2d.support import start


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def launch():
    """Starts games as processes, and leaves none behind."""
    processes = []

    def launch(*flags, **variables):
        processes.append(start(*flags, **variables))
        return processes[-1]

    yield launch
    for process in processes:
        with process:
            process.kill()
