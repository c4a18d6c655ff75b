import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'

/** Where the real programs and the model are installed, once. */
export const CACHE = resolve(import.meta.dirname, '../../.cache/real')

const MODELS = ['Qwen/Qwen2.5-1.5B-Instruct', 'Qwen/Qwen2.5-0.5B-Instruct', 'HuggingFaceTB/SmolLM2-135M-Instruct']

export const run = (command, ...args) => execFileSync(command, args, { stdio: ['ignore', 2, 2] })

/** The folder `name` of the cache, which `install(folder)` fills if that has not been done. */
export function installed(name, install) {
  const folder = join(CACHE, name)
  if (!existsSync(join(folder, '.done'))) {
    mkdirSync(CACHE, { recursive: true })
    install(folder)
    writeFileSync(join(folder, '.done'), '')
  }
  return folder
}

/** A Python with the official SDKs and what the converter needs. */
export function python() {
  const folder = installed('python', (folder) => {
    run('python3', '-m', 'venv', folder)
    run(join(folder, 'bin/pip'), 'install', '--quiet', 'openai', 'anthropic', 'gguf', 'safetensors', 'huggingface_hub')
  })
  return join(folder, 'bin/python')
}

export function llamaServer() {
  const folder = installed('llama', (folder) =>
    run('micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', 'llama.cpp=*=cpu*'),
  )
  return join(folder, 'bin/llama-server')
}

export function installSearx() {
  if (spawnSync('sh', ['-c', 'command -v searx-run']).status === 0) return
  run('sh', '-c', 'apt-get update -qq && apt-get install -qy --no-install-recommends searx iproute2')
}

/** The first of the models that downloads, as `{ name, file }`; undefined if none does. `REAL_MODEL` names another. */
export function realModel() {
  const names = process.env.REAL_MODEL ? [process.env.REAL_MODEL] : MODELS
  const models = names.map((name) => ({ name, file: join(CACHE, `${name.replace('/', '--')}.gguf`) }))
  const convert = ({ name, file }) => {
    const { status, stderr } = spawnSync(python(), [join(import.meta.dirname, 'to_gguf.py'), name, `${file}.part`], {
      encoding: 'utf8',
    })
    if (status === 0) renameSync(`${file}.part`, file)
    else console.error(`${name} is not to be had: ${stderr.trim().split('\n').at(-1)}`)
    return status === 0
  }
  return models.find(({ file }) => existsSync(file)) ?? models.find(convert)
}
