import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'

/** Where peers, real programs and models are installed, once. */
export const CACHE = resolve(import.meta.dirname, '../../.cache')

export const run = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 2, 2] })

/** The folder `name` of the cache, which `install(folder)` fills if that has not been done. */
export function installed(name, install) {
  const folder = join(CACHE, name)
  if (!existsSync(join(folder, '.done'))) {
    mkdirSync(dirname(folder), { recursive: true })
    install(folder)
    writeFileSync(join(folder, '.done'), '')
  }
  return folder
}

/** The folder of a Python environment with these packages. */
export const fromPyPi = (name, ...packages) =>
  installed(name, (folder) => {
    run('python3', '-m', 'venv', folder)
    run(join(folder, 'bin/pip'), 'install', '--quiet', ...packages)
  })

/** The folder of an npm project with this manifest. */
export const fromNpm = (name, manifest, ...flags) =>
  installed(name, (folder) => {
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, ...manifest }))
    run('npm', 'install', '--prefix', folder, '--silent', '--no-audit', '--no-fund', ...flags)
  })
