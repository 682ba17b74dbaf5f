"""`txinfer splicing ...`. Each command imports its numeric libraries when it runs."""

from txinfer.core.commands import command_group

app = command_group("Reconstruct transcripts and their usage from splice junctions.")
