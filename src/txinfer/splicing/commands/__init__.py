"""`txinfer splicing ...`. Each command imports its numeric libraries when it runs."""

from txinfer.core.commands import command_group
from txinfer.splicing.commands.junctions import junctions

app = command_group("Reconstruct transcripts and their usage from splice junctions.")
app.command()(junctions)
