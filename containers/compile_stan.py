"""Put a Stan program into httpstan's cache, as its server would on first use."""

import asyncio
import sys
from pathlib import Path

from httpstan import cache, models

code = Path(sys.argv[1]).read_text()
name = models.calculate_model_name(code)
printed = asyncio.run(models.build_services_extension_module(code))
cache.dump_services_extension_module_compiler_output(printed, name)
cache.dump_stanc_warnings("", name)
