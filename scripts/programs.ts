// The outside programs that tests and benchmarks use: where each is, and how to get it.

interface Program {
  /** Names to look for on PATH, or absolute paths. */
  names: string[];
  /** Debian's package, if it has one. */
  apt?: string;
}

const programs = {
  bwrap: { names: ["bwrap"], apt: "bubblewrap" },
  ip: { names: ["ip", "/usr/sbin/ip"], apt: "iproute2" },
  munged: { names: ["munged", "/usr/sbin/munged"], apt: "munge" },
  sbatch: { names: ["sbatch"], apt: "slurm-client" },
  slurmctld: { names: ["slurmctld", "/usr/sbin/slurmctld"], apt: "slurmctld" },
  slurmd: { names: ["slurmd", "/usr/sbin/slurmd"], apt: "slurmd" },
  chromium: {
    names: [
      ...(process.env.CHROMIUM ? [process.env.CHROMIUM] : []),
      "chromium",
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
    apt: "chromium",
  },
  firefox: { names: ["firefox-esr", "firefox"], apt: "firefox-esr" },
  git: { names: ["git"], apt: "git" },
  micromamba: { names: ["micromamba"] },
  nginx: { names: ["nginx", "/usr/sbin/nginx"], apt: "nginx" },
  pdflatex: { names: ["pdflatex"], apt: "texlive-latex-recommended" },
  pdftotext: { names: ["pdftotext"], apt: "poppler-utils" },
  python3: { names: ["python3"], apt: "python3" },
  rsync: { names: ["rsync"], apt: "rsync" },
  script: { names: ["script"], apt: "bsdutils" },
  ssh: { names: ["ssh"], apt: "openssh-client" },
  sshd: { names: ["sshd", "/usr/sbin/sshd"], apt: "openssh-server" },
  time: { names: ["/usr/bin/time"], apt: "time" },
  unshare: { names: ["unshare"], apt: "util-linux" },
} satisfies Record<string, Program>;

export type ProgramName = keyof typeof programs;

export function findProgram(name: ProgramName): string | undefined {
  return programs[name].names.map((candidate) => Bun.which(candidate)).find((path) => path !== null) ?? undefined;
}

/** Installs what is missing with apt-get when root; otherwise says what to install. */
export function installPrograms(names: ProgramName[]): void {
  const packages = names.filter((name) => !findProgram(name)).flatMap((name) => (programs[name] as Program).apt ?? []);
  if (packages.length === 0) return;
  if (process.getuid?.() !== 0 || !Bun.which("apt-get")) {
    console.warn(`Some programs are missing. Install: ${packages.join(" ")}`);
    return;
  }
  console.warn(`Installing ${packages.join(" ")}`);
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    Bun.spawnSync(["apt-get", "-qq", ...args], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
      stdio: ["ignore", "ignore", "inherit"],
    });
  }
}
