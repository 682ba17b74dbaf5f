import pytest

from txinfer.core.commands import command_group
from txinfer.core.programs import run_program


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("kill -9 $$", 137),
        ("echo \"terminate called after throwing an instance of 'std::bad_alloc'\"; exit 1", 137),
        ("echo 'spades-core finished abnormally, OS return value: -9'; exit 247", 137),
        ("echo 'spades-core finished abnormally, OS return value: 255'; exit 255", 255),
        ("echo 'no such flag'; exit 1", 2),
        ("kill -SEGV $$", 139),
    ],
)
def test_only_a_lack_of_memory_exits_as_the_kill_that_is_retried(script, code, tmp_path):
    app = command_group()
    app.command()(lambda: run_program(["sh", "-c", script], tmp_path, bad_input={1}))
    with pytest.raises(SystemExit) as stopped:
        app([])
    assert stopped.value.code == code
