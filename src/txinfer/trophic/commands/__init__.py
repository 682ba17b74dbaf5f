"""`txinfer trophic ...`. Each command imports its numeric libraries when it runs."""

from txinfer.core.commands import command_group
from txinfer.trophic.commands import develop, predict

app = command_group("Tell whether marine protists are photosynthesising, eating or both.")
for command in (predict.run, predict.tpm, predict.coverage, predict.predict, predict.consensus):
    app.command(rich_help_panel="Predicting")(command)
for command in (develop.train, develop.select, develop.tune, develop.evaluate):
    app.command(rich_help_panel="Building a model")(command)
