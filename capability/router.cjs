'use strict';
// Turns `gsd_run phasemem plan-post --phase 3` into a call of the phasemem program. It never fails a phase.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

// A hook stops itself at its deadline. This is for a program that hangs before it gets that far.
const TIMEOUT_MS = 120000;

function programs() {
  const usual = [['phasemem'], [path.join(os.homedir(), '.local', 'bin', 'phasemem')]];
  try {
    // `phasemem install gsd` notes here where it ran from.
    return [JSON.parse(fs.readFileSync(path.join(__dirname, 'program.json'), 'utf8')), ...usual];
  } catch {
    return usual;
  }
}

exports.route = function route({ args, cwd }) {
  const words = args.slice(1);
  const call = words[0] === 'recall' ? words : ['hook', ...words];
  let cause = 'the phasemem program was not found; install it, then run `phasemem install gsd`';
  for (const [program, ...first] of programs()) {
    const done = spawnSync(program, [...first, ...call], {
      cwd,
      stdio: ['ignore', 'inherit', 'inherit'],
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    if (done.status === 0) return;
    if (done.error?.code !== 'ENOENT') {
      cause = done.error?.message ?? `it exited with ${done.status ?? done.signal}`;
      break;
    }
  }
  process.stderr.write(`phasemem: ${words[0] ?? 'hook'} skipped: ${cause}\n`);
};
