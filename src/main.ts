#!/usr/bin/env -S bun --no-env-file --config=/dev/null
import { main } from "./cli/program";

// Not left to the event loop: the server's static files keep a timer alive.
process.exit(await main(process.argv.slice(2)));
