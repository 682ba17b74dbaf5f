"""`txinfer splicing ...`. Each command imports its numeric libraries when it runs."""

from txinfer.core.commands import command_group
from txinfer.splicing.commands import compare, fit, junctions

app = command_group("Reconstruct transcripts and their usage from splice junctions.")
app.command()(fit.run)
app.command()(junctions.junctions)
app.command()(fit.fit)
app.command()(compare.test)
app.command()(compare.plot)
