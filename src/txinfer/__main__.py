"""`python -m txinfer`."""

from txinfer.cli import app

app(prog_name="txinfer")
