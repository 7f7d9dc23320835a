'use strict';
// Turns `gsd_run phasemem plan-post --phase 3` into a call of the phasemem program. It never fails a phase.

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

// A hook stops itself at its deadline. This is for a program that hangs before it gets that far.
const TIMEOUT_MS = 120000;

function programs() {
  // By whole paths: a bare name could be found in the project's folder, which is a stranger's in a clone.
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), path.join(os.homedir(), '.local', 'bin')];
  const usual = folders.filter((folder) => path.isAbsolute(folder)).map((folder) => [path.join(folder, 'phasemem')]);
  try {
    // `phasemem install gsd` notes here where it ran from.
    const noted = JSON.parse(fs.readFileSync(path.join(__dirname, 'program.json'), 'utf8'));
    return [noted.map(String), ...usual];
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
      stdio: ['ignore', 'inherit', 'pipe'],
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    const said = done.stderr ?? '';
    // Either way phasemem itself has answered, and has named the cause of any failure.
    if (done.status === 0 || said.startsWith('phasemem: ')) {
      process.stderr.write(said);
      return;
    }
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(done.error?.code)) continue;
    // Such as a Python from which phasemem has been uninstalled. The next program may still work.
    cause = done.error?.message ?? (said.trim().split('\n').pop() || `it exited with ${done.status ?? done.signal}`);
    if (done.error?.code === 'ETIMEDOUT') break;
  }
  process.stderr.write(`phasemem: ${words[0] ?? 'hook'} skipped: ${cause}\n`);
};
