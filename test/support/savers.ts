// Python scripts that save their work on a signal, for tests of which process gets it.

/** It takes its time, so a second signal would break in. */
export const SAVES_ON_INTERRUPT = `import time
try: print("ready"); time.sleep(999)
except KeyboardInterrupt: time.sleep(0.4); print("saved")`;

/** Its forked workers inherit the handler, as a data loader's do. */
export const SAVES_ON_USR1 = `import os, signal, sys, time
main = os.getpid()
def save(*_):
    print("saving" if os.getpid() == main else "a worker is saving")
    time.sleep(0.4); print("saved"); sys.exit()
signal.signal(signal.SIGUSR1, save)
if all(os.fork() for _ in range(2)): print("ready")
time.sleep(999)`;
