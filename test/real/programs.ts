import { spawnSync } from 'node:child_process'
import { existsSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE, fromPyPi, installed, run } from '../kit/install.ts'

export const SMALLEST_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct'
const ENCODER = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2'
const MODELS = ['Qwen/Qwen2.5-1.5B-Instruct', 'Qwen/Qwen2.5-0.5B-Instruct', SMALLEST_MODEL]

/** A Python with the official SDKs and what the converter needs. */
export const python = () =>
  join(fromPyPi('real/python', 'openai', 'anthropic', 'gguf', 'safetensors', 'huggingface_hub'), 'bin/python')

export function llamaServer() {
  const folder = installed('real/llama', (folder) =>
    run('micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', 'llama.cpp=*=cpu*'),
  )
  return join(folder, 'bin/llama-server')
}

export function ollama() {
  const folder = installed('real/ollama', (folder) =>
    run('micromamba', 'create', '-qy', '-p', folder, '-c', 'conda-forge', 'ollama=*=cpu*'),
  )
  return join(folder, 'bin/ollama')
}

export function installSearx() {
  if (spawnSync('sh', ['-c', 'command -v searx-run']).status === 0) return
  run('sh', '-c', 'apt-get update -qq && apt-get install -qy --no-install-recommends searx iproute2')
}

/** The first of the models that downloads, as `{ name, file }`; undefined if none does. `REAL_MODEL` names another. */
export function realModel(
  names = process.env.REAL_MODEL ? [process.env.REAL_MODEL] : MODELS,
  converter = 'to_gguf.py',
) {
  const models = names.map((name) => ({ name, file: join(CACHE, 'real', `${name.replace('/', '--')}.gguf`) }))
  const convert = ({ name, file }) => {
    const { status, stderr } = spawnSync(python(), [join(import.meta.dirname, converter), name, `${file}.part`], {
      encoding: 'utf8',
    })
    if (status === 0) renameSync(`${file}.part`, file)
    else console.error(`${name} is not to be had: ${stderr.trim().split('\n').at(-1)}`)
    return status === 0
  }
  return models.find(({ file }) => existsSync(file)) ?? models.find(convert)
}

/** A multilingual model for embeddings. */
export const realEncoder = () => realModel([ENCODER], 'encoder_to_gguf.py')
